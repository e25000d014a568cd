# The toolchain of the packages: conda-forge's g++ on glibc 2.28, with every other library linked in.
# scripts/package copies this file into the root of that environment.

set(tools ${CMAKE_CURRENT_LIST_DIR}/bin/x86_64-conda-linux-gnu)
set(CMAKE_C_COMPILER ${tools}-gcc)
set(CMAKE_CXX_COMPILER ${tools}-g++)
set(CMAKE_CXX_FLAGS_DEBUG -Og CACHE STRING "")  # For scripts/package --quick.

# One folder of the system's on the include path would bring its newer glibc along.
set(CMAKE_PREFIX_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_SKIP_RPATH ON)

set(archives ${CMAKE_CURRENT_LIST_DIR}/lib)
set(OPENCUDART_LLVM_CONFIG ${CMAKE_CURRENT_LIST_DIR}/bin/llvm-config CACHE FILEPATH "")
set(BACKTRACE_LIBRARY ${archives}/libbacktrace.a CACHE FILEPATH "")
set(BACKTRACE_INCLUDE_DIR ${CMAKE_CURRENT_LIST_DIR}/include CACHE PATH "")

set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28)")  # dpkg-shlibdeps would go by the system's glibc.
