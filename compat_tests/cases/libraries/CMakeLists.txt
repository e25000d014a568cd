# A suite for each library, from the folder of its name. They are linked to ours, which has the same names and
# versions as NVIDIA's.
foreach(library cublas cublasLt curand cufft cusolver cusparse nvidia-ml)
  string(TOLOWER ${library} suite)
  string(REPLACE nvidia-ml nvml suite ${suite})
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  if(TARGET cpu_${library} AND sources)
    compat_suite(${suite} SOURCES ${sources} LIBRARIES cpu_${library} corpus_basics)
    target_include_directories(${suite}_cases SYSTEM PRIVATE ${OPENCUDART_LIBRARY_HEADERS})
  endif()
endforeach()
