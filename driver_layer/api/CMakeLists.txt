# opencudart::driver: one archive that needs nothing but the C++ library.

add_library(opencudart_driver STATIC
  array.cpp calls.cpp compiler_log.cpp context.cpp device.cpp device_pool.cpp external.cpp graph.cpp graphics.cpp
  host_memory.cpp ipc.cpp jit.cpp kernel.cpp launch.cpp live_mipmaps.cpp memory.cpp memory_pool.cpp module.cpp operation.cpp
  refusal.cpp region.cpp release.cpp resource.cpp result.cpp stream.cpp tensor_map.cpp texture.cpp tools.cpp
  virtual_memory.cpp)
opencudart_compile_alone(calls.cpp launch.cpp)
add_library(opencudart::driver ALIAS opencudart_driver)

# The runtime's own loader and settings go into it. They use fmt, whose namespace is renamed here so that a
# program's fmt, of whatever version, shares no symbol with ours.
foreach(part opencudart_driver_layer opencudart_settings)
  get_target_property(folder ${part} SOURCE_DIR)
  get_target_property(sources ${part} SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/)
  target_sources(opencudart_driver PRIVATE ${sources})
endforeach()
target_compile_definitions(opencudart_driver PRIVATE fmt=opencudart_fmt ${install_dir_definition})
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
