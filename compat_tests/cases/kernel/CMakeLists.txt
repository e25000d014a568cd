add_library(corpus_basics STATIC support/device_program.cpp support/numbers.cpp)
target_compile_options(corpus_basics PRIVATE -O0)
target_link_libraries(corpus_basics PUBLIC compat_harness CUDA::cuda_driver fmt::fmt)

compat_suite(kernel
  SOURCES
    support/operands.cpp support/patterns.cpp support/probe.cpp
    support/sweep.cpp support/tensor_fixture.cpp support/texture_fixture.cpp
    approximation.cpp assembler.cpp boundaries.cpp children.cpp clusters.cpp comparison.cpp contraction.cpp conversion.cpp
    floating_point.cpp integer.cpp matrix.cpp memory.cpp programs.cpp surface.cpp synchronization.cpp tensors.cpp
    texture_addressing.cpp texture_formats.cpp texture_queries.cpp video.cpp warp.cpp warpgroup.cpp
  LIBRARIES corpus_basics)

# embed_program(IMAGE SOURCE NVCC_FLAGS...): the suite gets SOURCE's kernels as the fat binary IMAGE_image. It holds
# machine code as well as PTX, which spares a GPU the time to assemble it.
function(embed_program image source)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${image}.fatbin)
  if(NOT ARGN MATCHES "-arch|-gencode")
    list(APPEND ARGN -arch=sm_90)
  endif()
  add_custom_command(OUTPUT ${fatbin}
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -fatbin -Xptxas=-suppress-stack-size-warning ${ARGN}
      -MD -MF ${fatbin}.d -o ${fatbin} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source} DEPFILE ${fatbin}.d VERBATIM)
  configure_file(programs/image.cpp.in ${image}_image.cpp @ONLY)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${image}_image.cpp PROPERTIES OBJECT_DEPENDS ${fatbin})
  target_sources(kernel_cases PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${image}_image.cpp)
endfunction()

embed_program(boundaries programs/boundaries.cu)
embed_program(children programs/children.cu -rdc=true)
embed_program(contraction programs/contraction.cu)
embed_program(contraction_debug programs/contraction.cu -G)
embed_program(contraction_no_fmad programs/contraction.cu -fmad=false)
embed_program(contraction_unoptimised programs/contraction.cu -Xptxas=-O0)
embed_program(cooperation programs/cooperation.cu)
embed_program(debug_boundaries programs/boundaries.cu -G)
embed_program(debug_language programs/language.cu -G)
embed_program(faults programs/faults.cu)
embed_program(language programs/language.cu)
embed_program(mathematics programs/mathematics.cu)
embed_program(targets_both_ptx programs/targets.cu -gencode=arch=compute_80,code=compute_80
  -gencode=arch=compute_90,code=compute_90 -gencode=arch=compute_100,code=compute_100)
embed_program(targets_older programs/targets.cu -arch=sm_80)
embed_program(targets_older_source programs/targets.cu -gencode=arch=compute_80,code=sm_90
  -gencode=arch=compute_80,code=compute_80 -gencode=arch=compute_90,code=compute_90)
embed_program(targets_specific programs/targets.cu -arch=sm_90a)

find_library(OPENCUDART_DEVICE_RUNTIME cudadevrt HINTS ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
configure_file(${OPENCUDART_DEVICE_RUNTIME} ${PROJECT_BINARY_DIR}/compat_tests/nvidia/libcudadevrt.a COPYONLY)

foreach(subject coverage spoiling)
  set(test kernel_${subject}_test)
  opencudart_unit_test(${test} SOURCES tests/${subject}_test.cpp LIBRARIES cpu_interpreter)
  target_compile_definitions(${test} PRIVATE KERNEL_CASES="$<TARGET_FILE:kernel_cases>")
  add_dependencies(${test} kernel_cases)
  set_tests_properties(${test} PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${OPENCUDART_LIBRARY_DIR}/cpu)
endforeach()
