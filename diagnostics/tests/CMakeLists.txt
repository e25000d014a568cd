# One faulty program, built in the ways that change what a call stack looks like.
set(CMAKE_CUDA_FLAGS_RELEASE "")

function(add_mistakes name runtime)
  add_executable(${name} mistakes.cu)
  target_link_libraries(${name} PRIVATE opencudart_conventions ${runtime} Threads::Threads)
  target_compile_options(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${name} opencudart_cudart_static)
endfunction()

add_mistakes(mistakes_debug opencudart_cudart -g)
add_mistakes(mistakes_optimised ${OPENCUDART_STATIC_LIBRARY} -g -O2 -Xcompiler=-fno-optimize-sibling-calls --default-stream=per-thread)
add_mistakes(mistakes_bare opencudart_cudart)

add_executable(surroundings surroundings.cu)
target_link_libraries(surroundings PRIVATE opencudart_conventions opencudart_cudart)

opencudart_python_test(diagnostics_tests ${CMAKE_CURRENT_SOURCE_DIR})
