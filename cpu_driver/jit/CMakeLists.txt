opencudart_part(cpu_jit
  affine.cpp code_cache.cpp compiler.cpp jit.cpp kernel_profile.cpp lockstep.cpp machine_code.cpp runner.cpp
  translate/builder.cpp translate/formulas.cpp translate/region_graph.cpp translate/register_file.cpp
  translate/routine_flow.cpp translate/serial_loop.cpp translate/step.cpp translate/translate.cpp
  translate/translate_access.cpp translate/translate_affine.cpp translate/translate_exchange.cpp
  translate/translate_lanewise.cpp translate/warp_value.cpp)
target_link_libraries(cpu_jit PUBLIC cpu_interpreter ${CMAKE_DL_LIBS})
target_compile_options(cpu_jit PRIVATE -fno-strict-aliasing)
opencudart_precompile(cpu_jit)
opencudart_hot_sources(affine.cpp FLAGS -O3)

# A sanitizer's LLVM would have to be built with it.
if(NOT OPENCUDART_SANITIZER)
  add_subdirectory(llvm)
endif()

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(cpu_jit_tests SOURCES tests/budget_test.cpp tests/code_cache_test.cpp LIBRARIES cpu_jit)
  if(TARGET opencudart_jit)
    target_sources(cpu_jit_tests PRIVATE tests/engines_test.cpp tests/random_kernel.cpp)
    # The library is looked for beside the file that wants it.
    add_dependencies(cpu_jit_tests opencudart_jit)
    file(CREATE_LINK ${OPENCUDART_LIBRARY_DIR}/cpu/libopencudart_jit.so ${CMAKE_CURRENT_BINARY_DIR}/libopencudart_jit.so SYMBOLIC)
    foreach(hidden AVX512F AVX2)
      add_test(NAME cpu_jit_tests_without_${hidden} COMMAND cpu_jit_tests "--test-case=random kernels")
      set_property(TEST cpu_jit_tests_without_${hidden} PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-${hidden} JIT_SEEDS=16)
    endforeach()
  endif()
endif()
