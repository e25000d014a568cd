# Whole programs, built by plain nvcc as a user would build them. Each is linked three times: NAME.shared takes a
# runtime from the loader, for preloading, NAME.static has ours inside, by nothing more than -L, and NAME.default has
# NVIDIA's inside, to be taken over.

cmake_path(GET OPENCUDART_STATIC_LIBRARY PARENT_PATH our_libraries)
set(nvcc ${CMAKE_CUDA_COMPILER} -std=c++20 -Wno-deprecated-gpu-targets -I${PROJECT_SOURCE_DIR})

# Most programs take nvcc's default target, so a newer GPU assembles their PTX. No driver does that for PTX from a
# later release than its own, and the references come from a driver of 13.0.
set(usual_target "")
if(OPENCUDART_RELEASE VERSION_GREATER 13.0)
  set(usual_target -arch=sm_90)
endif()

# compat_program(NAME SOURCES ... [FLAGS ...] [LIBRARIES ...] [NEEDS gpu])
function(compat_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDS" "SOURCES;FLAGS;LIBRARIES")
  foreach(source IN LISTS arg_SOURCES)
    set(object ${name}.${source}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} ${PROJECT_SOURCE_DIR}/samples/check.cuh
      COMMAND ${CMAKE_CUDA_COMPILER_LAUNCHER} ${nvcc} ${arg_FLAGS} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object})
    list(APPEND objects ${object})
  endforeach()
  add_custom_command(OUTPUT ${name}.shared ${name}.static ${name}.default DEPENDS ${objects} ${OPENCUDART_STATIC_LIBRARY}
    COMMAND ${nvcc} ${arg_FLAGS} ${objects} ${arg_LIBRARIES} -cudart shared -o ${name}.shared
    COMMAND ${nvcc} ${arg_FLAGS} ${objects} ${arg_LIBRARIES} -L${our_libraries} -o ${name}.static
    COMMAND ${nvcc} ${arg_FLAGS} ${objects} ${arg_LIBRARIES} -o ${name}.default)
  set_property(DIRECTORY APPEND PROPERTY outputs ${name}.shared)
  set_property(DIRECTORY APPEND PROPERTY listing "${name}\t${arg_NEEDS}\n")
endfunction()

compat_program(plain SOURCES plain.cu FLAGS -arch=sm_90)
if(NOT usual_target)
  compat_program(ptx-only SOURCES plain.cu FLAGS -arch=compute_75 -code=compute_75)
endif()
compat_program(per-thread SOURCES plain.cu FLAGS --default-stream per-thread ${usual_target})
compat_program(managed SOURCES managed.cu FLAGS ${usual_target})
compat_program(separate SOURCES separate.cu separate_part.cu FLAGS -rdc=true ${usual_target})
compat_program(nested SOURCES nested.cu FLAGS -rdc=true -arch=sm_90)
compat_program(thrust-sort SOURCES thrust_sort.cu FLAGS -arch=sm_90)
# CMake also finds libraries that belong to some other toolkit.
find_file(CUBLAS_HEADER cublas_v2.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(CUBLAS_HEADER AND TARGET CUDA::cublas)
  compat_program(with-cublas SOURCES with_cublas.cu FLAGS ${usual_target} LIBRARIES -lcublas NEEDS gpu)
endif()

# cuDNN and NCCL are not part of the toolkit.
find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
if(CUBLAS_HEADER AND TARGET CUDA::cusolver AND CUDNN_LIBRARY AND NCCL_LIBRARY)
  compat_program(with-libraries SOURCES with_libraries.cu FLAGS ${usual_target} NEEDS gpu
    LIBRARIES -lcublas -lcudnn -lcufft -lcurand -lcusolver -lcusparse -lnccl)
endif()

get_property(outputs DIRECTORY PROPERTY outputs)
get_property(listing DIRECTORY PROPERTY listing)
string(JOIN "" listing ${listing})
file(CONFIGURE OUTPUT list.txt CONTENT "${listing}")
add_custom_target(compat_programs ALL DEPENDS ${outputs})
add_dependencies(compat_programs opencudart_cudart_static)
