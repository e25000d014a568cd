opencudart_unit_test(runtime_tests
  SOURCES conversions_test.cpp memory_test.cpp registry_test.cpp staging_test.cpp
  LIBRARIES opencudart_runtime Threads::Threads)

if(CUDAToolkit_VERSION_MAJOR LESS 13)
  return()  # The rest tests CUDA 12 too, from the build tree of a CUDA 13 toolkit.
endif()

# Drivers that are wrong in one way each.
foreach(version 12080 13000)
  add_library(bare_driver_${version} MODULE bare_driver.c)
  target_link_libraries(bare_driver_${version} PRIVATE opencudart_conventions)
  target_compile_definitions(bare_driver_${version} PRIVATE DRIVER_VERSION=${version})
endforeach()

foreach(version 12000 12010 12020 12030 12040 12050 12060 13050)
  add_library(dated_driver_${version} MODULE dated_driver.cpp)
  target_link_libraries(dated_driver_${version} PRIVATE opencudart_conventions ${CMAKE_DL_LIBS})
  target_compile_options(dated_driver_${version} PRIVATE -O0)
  target_compile_definitions(dated_driver_${version} PRIVATE
    DRIVER_VERSION=${version} CPU_DRIVER="${OPENCUDART_LIBRARY_DIR}/cpu/libcuda.so.1")
endforeach()

add_library(restricted_driver MODULE restricted_driver.cpp)
target_link_libraries(restricted_driver PRIVATE opencudart_conventions ${CMAKE_DL_LIBS})
target_compile_definitions(restricted_driver PRIVATE CPU_DRIVER="${OPENCUDART_LIBRARY_DIR}/cpu/libcuda.so.1")

add_library(asks_release MODULE asks_release.c)
target_link_libraries(asks_release PRIVATE opencudart_conventions)
set_target_properties(asks_release PROPERTIES BUILD_RPATH $ORIGIN/lib)

opencudart_python_test(library_tests ${CMAKE_CURRENT_SOURCE_DIR})
add_subdirectory(hazards)
add_subdirectory(interface)
