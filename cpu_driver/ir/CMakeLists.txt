opencudart_part(cpu_ir
  classify_uses.cpp mark_undefined_registers.cpp print.cpp propagate_invariants.cpp trace_addresses.cpp)
target_link_libraries(cpu_ir PUBLIC cpu_ptx)
opencudart_precompile(cpu_ir)
