cpu_library(cublas HEADERS cublas_api.h NUMERICS VERSIONS 12 13
  SOURCES entry_points.cpp handle.cpp library.cpp transfers.cpp
    routines/elementwise.cpp routines/gemm.cpp routines/gemv.cpp routines/lu.cpp routines/outer_products.cpp
    routines/qr.cpp routines/reductions.cpp routines/rotations.cpp routines/structured.cpp
    routines/structured_matrices.cpp routines/structured_vectors.cpp routines/vectors.cpp)
if(NOT TARGET cpu_cublas)
  return()
endif()

# What cuBLAS shares with cuBLASLt.
opencudart_part(cpu_blas_core core/dense.cpp core/identity.cpp core/operands.cpp core/product_types.cpp)
target_link_libraries(cpu_blas_core PUBLIC cpu_library_numerics)
target_link_libraries(cpu_cublas_objects PUBLIC cpu_blas_core)

cpu_library_test(cublas_tests SOURCES tests/routines_test.cpp LIBRARIES cpu_cublas)
