opencudart_part(cpu_interpreter
  access.cpp background_thread.cpp block.cpp cluster.cpp grid.cpp interruption.cpp lanes.cpp launch.cpp observer.cpp
  pending_copies.cpp regions.cpp report.cpp
  special_registers.cpp warp.cpp
  builtins/builtins.cpp builtins/device_heap.cpp builtins/device_library.cpp builtins/device_printf.cpp
  builtins/device_runtime.cpp
  builtins/runtime_launches.cpp
  decode/assembler_blocks.cpp decode/contraction.cpp decode/decoder.cpp decode/forms.cpp decode/function_builder.cpp
  decode/kernel_builder.cpp decode/loop_kinds.cpp decode/lowering.cpp decode/nan_trap.cpp decode/operands.cpp
  decode/validity.cpp decode/wait_loop.cpp decode/widened_loads.cpp
  instructions/approximate.cpp instructions/async_copy.cpp instructions/atomic.cpp instructions/barrier.cpp
  instructions/bit.cpp instructions/call.cpp instructions/cluster.cpp instructions/comparison.cpp instructions/control.cpp
  instructions/conversion.cpp instructions/floating.cpp instructions/half.cpp instructions/integer.cpp
  instructions/scale_conversion.cpp
  instructions/load_store.cpp instructions/matrix.cpp instructions/matrix_moves.cpp instructions/move.cpp
  instructions/surface.cpp instructions/tensor_copy.cpp instructions/tensor_map.cpp instructions/texture.cpp instructions/video.cpp
  instructions/warp.cpp instructions/warpgroup.cpp
  matrix/fragment.cpp matrix/tensor_box.cpp
  numbers/minifloat.cpp
  program/instance.cpp program/program.cpp
  texture/compressed_blocks.cpp texture/cube_map.cpp texture/interior.cpp texture/object_operand.cpp
  texture/partitioned_blocks.cpp texture/sampler.cpp texture/texels.cpp)
target_link_libraries(cpu_interpreter PUBLIC cpu_storage cpu_ir Threads::Threads)

# A multiplication and an addition must never fuse unless the PTX says so. Kernels read neither errno nor the
# exception flags, and loops vectorise only if the compiler may ignore both. Kernels also use memory as any type.
target_compile_options(cpu_interpreter PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
opencudart_precompile(cpu_interpreter)
opencudart_hot_sources(
  access.cpp lanes.cpp decode/decoder.cpp decode/operands.cpp instructions/approximate.cpp instructions/bit.cpp
  instructions/comparison.cpp instructions/conversion.cpp instructions/floating.cpp instructions/half.cpp
  instructions/integer.cpp instructions/load_store.cpp instructions/matrix.cpp instructions/matrix_moves.cpp instructions/move.cpp
  instructions/warp.cpp instructions/warpgroup.cpp instructions/texture.cpp texture/interior.cpp
  FLAGS -O3)

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(cpu_interpreter_tests
    SOURCES tests/checking_test.cpp tests/cluster_test.cpp tests/convergence_test.cpp tests/elementary_test.cpp tests/hand_written_test.cpp tests/instruction_table_test.cpp
      tests/minifloat_test.cpp tests/scheduling_test.cpp tests/tensor_map_test.cpp tests/texture_test.cpp
            tests/pending_copies_test.cpp tests/widened_access_test.cpp
    LIBRARIES cpu_interpreter)
  target_compile_definitions(cpu_interpreter_tests PRIVATE
    INSTRUCTIONS_PAGE="${PROJECT_SOURCE_DIR}/docs/reference/ptx-instructions.md")
  # The trap looks at operands before their form's decoder does. A process reads its setting once.
  add_test(NAME cpu_interpreter_tests_trapping COMMAND cpu_interpreter_tests "--test-case=an instruction whose *")
  set_tests_properties(cpu_interpreter_tests_trapping PROPERTIES ENVIRONMENT OPENCUDART_CPU_TRAP_NAN=1)
endif()
