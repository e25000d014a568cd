# The toolchain that builds for ARM64 on x86-64: Debian's cross compiler, and its packages for ARM64.
# scripts/arm64 unpacks those, and copies this file into their root.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CUDA_HOST_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR ${CMAKE_CURRENT_LIST_DIR}/../qemu/usr/bin/qemu-aarch64)

set(CMAKE_SYSROOT ${CMAKE_CURRENT_LIST_DIR})
cmake_path(REPLACE_FILENAME CMAKE_SYSROOT toolkit OUTPUT_VARIABLE toolkit)
set(CMAKE_FIND_ROOT_PATH ${toolkit} /usr/aarch64-linux-gnu /usr/lib/gcc-cross)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(OPENCUDART_LLVM_CONFIG ${CMAKE_CURRENT_LIST_DIR}/usr/lib/llvm-19/bin/llvm-config CACHE FILEPATH "")

# For scripts/package.
set(CMAKE_CXX_FLAGS_DEBUG -Og CACHE STRING "")
if(SKBUILD)
  set(CMAKE_SKIP_RPATH ON)
endif()
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.35)")
