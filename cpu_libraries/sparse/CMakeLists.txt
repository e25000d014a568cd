cpu_library(cusparse HEADERS cusparse.h VERSIONS 12
  SOURCES library.cpp)
