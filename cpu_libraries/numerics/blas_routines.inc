// The BLAS routines in the table.
ROUTINE(cblas_sgemm)
