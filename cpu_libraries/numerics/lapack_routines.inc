// The LAPACK routines in the table. Each takes the lengths of its strings as its last arguments.
ROUTINE(sgetrf_)
