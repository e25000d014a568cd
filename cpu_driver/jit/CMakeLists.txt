opencudart_part(cpu_jit
  affine.cpp code_cache.cpp compiler.cpp jit.cpp kernel_profile.cpp lockstep.cpp runner.cpp
  translate/builder.cpp translate/formulas.cpp translate/region_graph.cpp translate/register_file.cpp
  translate/routine_flow.cpp translate/step.cpp translate/translate.cpp translate/translate_access.cpp
  translate/translate_affine.cpp translate/translate_exchange.cpp translate/translate_lanewise.cpp
  translate/warp_value.cpp)
target_link_libraries(cpu_jit PUBLIC cpu_interpreter ${CMAKE_DL_LIBS})
target_compile_options(cpu_jit PRIVATE -fno-strict-aliasing)
opencudart_precompile(cpu_jit)
opencudart_hot_sources(affine.cpp FLAGS -O3)

# A sanitizer's LLVM would have to be built with it.
if(NOT OPENCUDART_SANITIZER)
  add_subdirectory(llvm)
endif()
