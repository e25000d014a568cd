# Each plugin has one runtime linked in statically, and so hidden from the others'.
add_library(contestant OBJECT contestant.cu)
target_link_libraries(contestant PUBLIC opencudart_conventions)

add_executable(runtime_bench calls.cpp contest.cpp memory.cpp)
target_link_libraries(runtime_bench PRIVATE opencudart_conventions benchmark::benchmark CUDA::cuda_driver ${CMAKE_DL_LIBS})
set_target_properties(runtime_bench PROPERTIES SKIP_BUILD_RPATH ON)

function(add_contestant name runtime)
  add_library(contestant_${name} MODULE)
  target_link_libraries(contestant_${name} PRIVATE contestant ${runtime})
  # Thrust's templates would otherwise all bind to the first plugin's copy, and so to its runtime.
  file(CONFIGURE OUTPUT contestant.map CONTENT "{ global: contestant; local: *; };\n")
  target_link_options(contestant_${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/contestant.map)
  add_dependencies(contestant_${name} opencudart_cudart_static)
  add_dependencies(runtime_bench contestant_${name})
endfunction()

add_contestant(nvidia CUDA::cudart_static)
add_contestant(ours ${OPENCUDART_STATIC_LIBRARY})
add_contestant(fast ${OPENCUDART_STATIC_LIBRARY})
add_contestant(traced ${OPENCUDART_STATIC_LIBRARY})
