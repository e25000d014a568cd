add_library(compat_harness STATIC harness/children.cpp harness/main.cpp)
target_compile_options(compat_harness PRIVATE -O0)
target_link_libraries(compat_harness PUBLIC opencudart_conventions doctest::doctest)

# compat_suite(NAME SOURCES ... LIBRARIES ...): the binary compat_tests/NAME_cases, which the runner knows as
# the suite NAME. It has no run path and binds lazily, so the runner alone decides which library answers, and a
# library that lacks a symbol fails only the cases that call it.
function(compat_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  opencudart_test_program(${name}_cases ${arg_SOURCES})
  target_link_libraries(${name}_cases PRIVATE compat_harness ${arg_LIBRARIES})
  target_link_options(${name}_cases PRIVATE LINKER:-z,lazy)
  set_target_properties(${name}_cases PROPERTIES
    SKIP_BUILD_RPATH ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/compat_tests)
endfunction()

# NVIDIA's runtime and the toolkit's stub driver, where the runner looks for them. They are copies, so that a
# build tree can be taken to a machine with a GPU.
configure_file(${CUDA_cudart_LIBRARY} nvidia/libcudart.so.${CUDAToolkit_VERSION_MAJOR} COPYONLY)
file(CONFIGURE OUTPUT release.txt CONTENT "${OPENCUDART_RELEASE}\n")
if(EXISTS ${CUDAToolkit_LIBRARY_DIR}/stubs/libcuda.so)
  configure_file(${CUDAToolkit_LIBRARY_DIR}/stubs/libcuda.so nvidia/libcuda.so COPYONLY)
endif()

# NVIDIA's wheels have no driver to link against. Ours has the same name and symbols.
if(TARGET opencudart_cpu_driver AND NOT TARGET CUDA::cuda_driver)
  add_library(CUDA::cuda_driver ALIAS opencudart_cpu_driver)
endif()

# The runner preloads this to learn which functions the cases call.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_cudart_LIBRARY} OUTPUT_VARIABLE symbols)
string(REGEX MATCHALL " cuda[A-Za-z0-9_]+" functions "${symbols}")
list(TRANSFORM functions REPLACE " (.+)" "X(\\1)\n")
string(JOIN "" functions ${functions})
file(CONFIGURE OUTPUT functions.inc CONTENT "${functions}")
add_library(compat_spy MODULE harness/spy.cpp)
target_compile_options(compat_spy PRIVATE -O0)
target_include_directories(compat_spy PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(compat_spy PRIVATE opencudart_conventions ${CMAKE_DL_LIBS})

add_subdirectory(cases/runtime)
add_subdirectory(programs)
add_dependencies(opencudart_for_one_toolkit compat_programs compat_spy runtime_cases)

# No runtime takes part in these, and the CPU driver is CUDA 13's.
if(CUDAToolkit_VERSION_MAJOR EQUAL 13 AND NOT OPENCUDART_IS_SECOND_BUILD)
  add_subdirectory(cases/driver)
  add_subdirectory(cases/kernel)
  add_subdirectory(cases/libraries)
  add_subdirectory(tests)
endif()
