# OpenBLAS with LAPACK, hidden in a library of its own.
find_library(OPENCUDART_OPENBLAS libopenblas.a)
find_path(OPENCUDART_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas)
find_path(OPENCUDART_LAPACK_INCLUDE_DIR lapack.h PATH_SUFFIXES openblas)
if(NOT (OPENCUDART_OPENBLAS AND OPENCUDART_OPENBLAS_INCLUDE_DIR AND OPENCUDART_LAPACK_INCLUDE_DIR))
  return()
endif()

opencudart_part(cpu_library_numerics numerics.cpp)
target_include_directories(cpu_library_numerics SYSTEM PUBLIC
  ${OPENCUDART_OPENBLAS_INCLUDE_DIR} ${OPENCUDART_LAPACK_INCLUDE_DIR})
target_link_libraries(cpu_library_numerics PUBLIC cpu_library_common)

add_library(opencudart_numerics MODULE routines.cpp)
target_include_directories(opencudart_numerics SYSTEM PRIVATE
  $<TARGET_PROPERTY:cpu_library_numerics,INTERFACE_SYSTEM_INCLUDE_DIRECTORIES>)
target_link_libraries(opencudart_numerics PRIVATE opencudart_conventions ${OPENCUDART_OPENBLAS} Threads::Threads m)
opencudart_guest_library(opencudart_numerics ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(opencudart_numerics PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OPENCUDART_LIBRARY_DIR}/cpu)
add_dependencies(cpu_library_numerics opencudart_numerics)
if(OPENCUDART_INSTALL)
  install(TARGETS opencudart_numerics DESTINATION lib/opencudart/cpu)
endif()
