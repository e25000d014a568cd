opencudart_unit_test(cpu_checkers_tests SOURCES shadow_test.cpp LIBRARIES cpu_checkers)

# Programs with mistakes and their corrections, under `opencudart check`.
cpu_driver_program(races 90-virtual SOURCES races.cu FLAGS -lineinfo)
cpu_driver_program(races_debug 90-virtual SOURCES races.cu FLAGS -G)
cpu_driver_program(other_kinds 90-virtual SOURCES other_kinds.cu FLAGS -lineinfo -Xcompiler=-g)
cpu_driver_program(observed 90-virtual SOURCES observed.cu FLAGS -lineinfo)
cpu_driver_program(correct 90-virtual SOURCES correct.cu FLAGS -lineinfo)

opencudart_command_test(checker_tests ${CMAKE_CURRENT_SOURCE_DIR})
