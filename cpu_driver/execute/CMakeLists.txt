opencudart_part(cpu_execute
  access.cpp background_thread.cpp block.cpp builtins.cpp device_heap.cpp device_printf.cpp grid.cpp instance.cpp
  launch.cpp minifloat.cpp program.cpp regions.cpp report.cpp special_registers.cpp vectorised.cpp warp.cpp
  decode/assembler_blocks.cpp decode/contraction.cpp
  decode/decoder.cpp decode/forms.cpp decode/kernel_builder.cpp decode/nan_trap.cpp decode/operands.cpp
  decode/loop_kinds.cpp decode/routine_builder.cpp decode/validity.cpp decode/wait_loop.cpp decode/widened_loads.cpp
  instructions/approximate.cpp instructions/async_copy.cpp instructions/atomic.cpp instructions/barrier.cpp
  instructions/bit.cpp instructions/call.cpp instructions/comparison.cpp instructions/control.cpp
  instructions/conversion.cpp instructions/floating.cpp instructions/half.cpp instructions/integer.cpp
  instructions/load_store.cpp instructions/move.cpp instructions/video.cpp instructions/warp.cpp
  instructions/matrix.cpp instructions/matrix_moves.cpp instructions/surface.cpp instructions/texture.cpp
  matrix/fragment.cpp
  texture/compressed_blocks.cpp texture/cube_map.cpp texture/interior.cpp texture/object_operand.cpp
  texture/partitioned_blocks.cpp texture/sampler.cpp texture/texels.cpp)
target_link_libraries(cpu_execute PUBLIC cpu_memory cpu_ptx opencudart_settings Threads::Threads)

# A multiplication and an addition must never fuse unless the PTX says so. Kernels read neither errno nor the
# exception flags, and loops vectorise only if the compiler may ignore both. Kernels also use memory as any type.
target_compile_options(cpu_execute PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
opencudart_compile_alone(instructions/bit.cpp instructions/conversion.cpp instructions/integer.cpp
  instructions/matrix.cpp instructions/matrix_moves.cpp instructions/surface.cpp)
opencudart_hot_sources(
  access.cpp vectorised.cpp decode/decoder.cpp decode/operands.cpp instructions/approximate.cpp instructions/bit.cpp
  instructions/comparison.cpp instructions/conversion.cpp instructions/floating.cpp instructions/integer.cpp
  instructions/load_store.cpp instructions/matrix.cpp instructions/matrix_moves.cpp instructions/move.cpp
  instructions/warp.cpp instructions/texture.cpp texture/interior.cpp
  FLAGS -O3)

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(cpu_execute_tests
    SOURCES tests/checking_test.cpp tests/convergence_test.cpp tests/minifloat_test.cpp tests/scheduling_test.cpp
      tests/texture_test.cpp tests/widened_access_test.cpp
    LIBRARIES cpu_execute)
  # The trap looks at operands before their form's decoder does. A process reads its setting once.
  add_test(NAME cpu_execute_tests_trapping COMMAND cpu_execute_tests "--test-case=an instruction whose *")
  set_tests_properties(cpu_execute_tests_trapping PROPERTIES ENVIRONMENT OPENCUDART_CPU_TRAP_NAN=1)
endif()
