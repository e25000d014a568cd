#!/usr/bin/env bash
# Builds and installs the package. rattler-build runs it in a copy of the source, and sets the variables.
set -euo pipefail

# As in the other packages, the libraries get no run path, and no header of GNU libiconv's hides glibc's.
rm -f "$BUILD_PREFIX"/lib/gcc/*/*/specs "$PREFIX/include/iconv.h"
unset CPPFLAGS LDFLAGS LD_RUN_PATH

# What conda-forge lacks goes into a prefix of its own, so that it is not packed.
extra=$PWD/third_party/prefix
(cd third_party/libbacktrace && ./configure --prefix="$extra" --libdir="$extra/lib" --with-pic CFLAGS=-O2 && make install)
install -D third_party/kissfft/kissfft.hh "$extra/include/kissfft/kissfft.hh"
install -D third_party/libvdpau/include/vdpau/vdpau.h "$extra/include/vdpau/vdpau.h"

# Through the environment, these also reach the sub-build for CUDA 12.
export CMAKE_PREFIX_PATH=$PREFIX:$extra
export CFLAGS="-isystem $PREFIX/include -isystem $extra/include"
export CXXFLAGS=$CFLAGS
export CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT

# The runtime keeps CMAKE_INSTALL_PREFIX as its last resort for the CPU driver, so that is not the build's own folder.
cmake -S . -B build -G Ninja -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_SKIP_RPATH=ON -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF \
  -DOPENCUDART_BUILD_TESTS=OFF -DOPENCUDART_CCACHE=OFF -DOPENCUDART_LLVM_CONFIG="$PREFIX/bin/llvm-config" \
  -DOPENCUDART_TOOLKIT="$(echo "$PREFIX"/targets/*-linux)" \
  -DOPENCUDART_SECOND_TOOLKIT="$(echo "$BUILD_PREFIX"/targets/*-linux)"
cmake --build build
cmake --install build --prefix "$PREFIX" --strip
