# A project that fetches opencudart and builds the runtime for its own toolkit.
#
#   cmake -S samples/fetch-content -B build -DREPOSITORY=URL && cmake --build build --target programs
cmake_minimum_required(VERSION 3.25)
project(saxpy LANGUAGES CXX CUDA)

set(REPOSITORY "" CACHE STRING "The git URL of opencudart")
set(REVISION main CACHE STRING "Its tag, branch or commit")

include(FetchContent)
FetchContent_Declare(opencudart GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${REVISION})
FetchContent_MakeAvailable(opencudart)

add_library(kernel OBJECT ../saxpy.cu)
add_custom_target(programs)  # The default target would build the CPU driver too.
foreach(runtime cudart cudart_static)
  add_executable(saxpy_${runtime} $<TARGET_OBJECTS:kernel>)
  target_link_libraries(saxpy_${runtime} PRIVATE opencudart::${runtime})
  add_dependencies(programs saxpy_${runtime})
endforeach()
