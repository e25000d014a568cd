# Each plugin has one runtime linked in statically, and so hidden from the others'.
add_library(runtime_under_test OBJECT runtime_under_test.cu)
target_link_libraries(runtime_under_test PUBLIC opencudart_conventions)

add_executable(runtime_bench calls.cpp comparison.cpp memory.cpp)
target_link_libraries(runtime_bench PRIVATE opencudart_conventions benchmark::benchmark CUDA::cuda_driver ${CMAKE_DL_LIBS})
set_target_properties(runtime_bench PROPERTIES SKIP_BUILD_RPATH ON)

function(add_runtime_under_test name runtime)
  add_library(runtime_under_test_${name} MODULE)
  target_link_libraries(runtime_under_test_${name} PRIVATE runtime_under_test ${runtime})
  # Thrust's templates would otherwise all bind to the first plugin's copy, and so to its runtime.
  file(CONFIGURE OUTPUT runtime_under_test.map CONTENT "{ global: runtime_under_test; local: *; };\n")
  target_link_options(runtime_under_test_${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/runtime_under_test.map)
  add_dependencies(runtime_under_test_${name} opencudart_cudart_static)
  add_dependencies(runtime_bench runtime_under_test_${name})
endfunction()

add_runtime_under_test(nvidia CUDA::cudart_static)
add_runtime_under_test(ours ${OPENCUDART_STATIC_LIBRARY})
add_runtime_under_test(fast ${OPENCUDART_STATIC_LIBRARY})
add_runtime_under_test(traced ${OPENCUDART_STATIC_LIBRARY})
