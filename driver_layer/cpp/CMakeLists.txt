# opencudart::driver: one archive that needs nothing but the C++ library.

add_library(opencudart_driver STATIC
  core/calls.cpp core/refusal.cpp core/release.cpp core/resource.cpp core/result.cpp
  devices/context.cpp devices/device.cpp devices/device_pool.cpp devices/tools.cpp
  interop/external.cpp interop/graphics.cpp interop/ipc.cpp
  memory/host_memory.cpp memory/memory.cpp memory/memory_pool.cpp memory/region.cpp memory/tensor_map.cpp
  memory/virtual_memory.cpp
  modules/compiler_log.cpp modules/jit.cpp modules/kernel.cpp modules/module.cpp
  textures/array.cpp textures/live_mipmaps.cpp textures/texture.cpp
  work/graph.cpp work/launch.cpp work/operation.cpp work/stream.cpp)
add_library(opencudart::driver ALIAS opencudart_driver)

# The runtime's own loader and settings go into it. They use fmt, whose namespace is renamed here so that a
# program's fmt, of whatever version, shares no symbol with ours.
set(base ${PROJECT_SOURCE_DIR}/base)
target_sources(opencudart_driver PRIVATE
  ../loader/loader.cpp ../loader/locate.cpp ${base}/binaries/elf_image.cpp ${base}/binaries/image_size.cpp
  ${base}/files/standard_streams.cpp ${base}/settings/kinds.cpp ${base}/settings/settings.cpp)
opencudart_precompile(opencudart_driver)
target_compile_definitions(opencudart_driver PRIVATE fmt=opencudart_fmt ${install_dir_definition}
  OPENCUDART_CALLS_ARE_THE_PROGRAMS=true)
target_link_libraries(opencudart_driver PRIVATE "$<BUILD_INTERFACE:opencudart_conventions;fmt::fmt-header-only>")
target_compile_options(opencudart_driver PRIVATE -ffunction-sections -fdata-sections)

target_include_directories(opencudart_driver PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(opencudart_driver SYSTEM PUBLIC "$<BUILD_INTERFACE:${CUDAToolkit_INCLUDE_DIRS}>")
target_link_libraries(opencudart_driver PUBLIC Threads::Threads ${CMAKE_DL_LIBS} $<INSTALL_INTERFACE:CUDA::toolkit>)
target_compile_features(opencudart_driver PUBLIC cxx_std_20)
set_target_properties(opencudart_driver PROPERTIES
  EXPORT_NAME driver ARCHIVE_OUTPUT_DIRECTORY ${OPENCUDART_LIBRARY_DIR}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
