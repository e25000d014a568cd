opencudart_part(cpu_checkers
  addresses.cpp checkers.cpp convergence.cpp coverage.cpp kernel_progress.cpp overruns.cpp running_task.cpp
  tracefile.cpp transfers.cpp
  order/block_order.cpp order/clock.cpp order/stream_order.cpp
  races/access_history.cpp races/barriers.cpp races/flags.cpp races/host_accesses.cpp
  races/race_detector.cpp races/race_report.cpp races/site.cpp
  shadow/shadow_memory.cpp
  values/memory_shadows.cpp values/register_shadows.cpp values/uninitialised.cpp)
target_link_libraries(cpu_checkers PUBLIC cpu_interpreter)
target_compile_options(cpu_checkers PRIVATE -fno-strict-aliasing)
opencudart_precompile(cpu_checkers random)
