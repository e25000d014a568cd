# Whole programs on our runtime and the CPU driver. Most hold PTX only, which spares the assembler's time.
add_custom_target(cpu_driver_programs)

# cpu_driver_program(NAME ARCHITECTURE SOURCES ... [FLAGS ...])
function(cpu_driver_program name architecture)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;FLAGS")
  add_executable(cpu_program_${name} ${arg_SOURCES})
  target_compile_options(cpu_program_${name} PRIVATE -Xcompiler=-O0 ${arg_FLAGS})
  target_link_libraries(cpu_program_${name} PRIVATE opencudart_conventions opencudart_cudart)
  add_dependencies(cpu_program_${name} opencudart_cpu_driver)
  set_target_properties(cpu_program_${name} PROPERTIES OUTPUT_NAME ${name} CUDA_ARCHITECTURES ${architecture})
  add_dependencies(cpu_driver_programs cpu_program_${name})
endfunction()

cpu_driver_program(thrust 90-virtual SOURCES thrust.cu)
cpu_driver_program(language 90-virtual SOURCES language.cu)
cpu_driver_program(language_debug 90-virtual SOURCES language.cu FLAGS -G)
cpu_driver_program(language_lz4 75-virtual SOURCES language.cu FLAGS --compress-mode=speed)
cpu_driver_program(language_separate 90 SOURCES language.cu language_part.cu)
set_property(TARGET cpu_program_language_separate PROPERTY CUDA_SEPARABLE_COMPILATION ON)
target_link_options(cpu_program_language_separate PRIVATE $<DEVICE_LINK:-Xnvlink=--suppress-stack-size-warning>)
cpu_driver_program(clusters 90-virtual SOURCES clusters.cu)
cpu_driver_program(tensors 90a-virtual SOURCES tensors.cu)
cpu_driver_program(newer_target 100-virtual SOURCES newer_target.cu)
cpu_driver_program(mistakes 90-virtual SOURCES mistakes.cu FLAGS -lineinfo)
cpu_driver_program(mistakes_without_ptx 90-real SOURCES mistakes.cu FLAGS -Xptxas=--suppress-stack-size-warning)

add_test(NAME cpu_driver_programs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py)

# The handlers for CPUs without AVX2 are different code, so they are held to the GPU's results too.
add_test(NAME kernel_cases_without_avx2
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/conform --build ${PROJECT_BINARY_DIR} --cpu --only kernel/)
set_property(TEST kernel_cases_without_avx2 PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2)

if(TARGET opencudart_jit)
  cpu_driver_program(hot 90-virtual SOURCES hot.cu)
  add_test(NAME cpu_driver_engines COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_engines.py)
  set_property(TEST cpu_driver_engines PROPERTY ENVIRONMENT CPU_DRIVER=$<TARGET_FILE:opencudart_cpu_driver>)
endif()
