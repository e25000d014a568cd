# The conda package, for the machine that builds it, which may be linux-64 or linux-aarch64:
#   rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build/conda

package:
  name: opencudart
  version: 0.1.0

source:
  - path: ../..
  # conda-forge has none of these three. Only the first is compiled; the others give a header each.
  - git: https://github.com/ianlancetaylor/libbacktrace.git
    rev: 5f4a6d4941de23180e7c412cc9ddf5ce440e3829
    target_directory: third_party/libbacktrace
  - git: https://github.com/mborgerding/kissfft.git
    rev: 8f47a67f595a6641c566087bf5277034be64f24d # 131.1.0
    target_directory: third_party/kissfft
  - git: https://gitlab.freedesktop.org/vdpau/libvdpau.git
    rev: f57a9904c43ef5d726320c77baa91d0c38361ed4 # 1.3
    target_directory: third_party/libvdpau

build:
  number: 0
  skip: not linux
  script: build.sh
  dynamic_linking:
    # No file is to have a run path into the environment, whose libraries would then come before the program's.
    binary_relocation: false

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - make
    - ninja
    # An environment holds one release of CUDA, so CUDA 12's headers are here and CUDA 13's in the host's.
    - cuda-version 12.9.*
    - cuda-crt-dev_${{ target_platform }}
    - cuda-cudart-dev
    - cuda-profiler-api
  host:
    - cuda-version >=13.0,<13.6
    - cuda-crt-dev_${{ target_platform }}
    - cuda-cudart-dev
    - cuda-nvml-dev
    - cuda-profiler-api
    - libcublas-dev
    - libcufft-dev
    - libcurand-dev
    - libcusolver-dev
    - libcusparse-dev
    - cli11 2.4.*
    - fmt 9.1.*
    - libegl-devel
    - libgl-devel
    - llvmdev 19.*
    - lz4-c
    - lz4-c-static
    - nlohmann_json 3.11.*
    - openblas * pthreads_*
    - spdlog 1.11.*
    - xxhash 0.8.*
    - zlib
    - zstd-static
  # Each of these is linked in statically, or gives only its headers. Nothing of NVIDIA's is needed at run time.
  ignore_run_exports:
    from_package:
      - ${{ compiler("c") }}
      - ${{ compiler("cxx") }}
      - cuda-cudart-dev
      - cuda-nvml-dev
      - libcublas-dev
      - libcufft-dev
      - libcurand-dev
      - libcusolver-dev
      - libcusparse-dev
      - fmt
      - libegl-devel
      - libgl-devel
      - llvmdev
      - lz4-c
      - openblas
      - spdlog
      - xxhash
      - zlib

tests:
  - package_contents:
      files:
        - bin/opencudart
        - lib/opencudart/12/libcudart.so.12
        - lib/opencudart/13/libcudart.so.13
        # The build leaves these out, with only a warning, if it lacks what they need.
        - lib/opencudart/cpu/libcublas.so.13
        - lib/opencudart/cpu/libcufft.so.12
        - lib/opencudart/cpu/libnvidia-ml.so.1
        - lib/opencudart/cpu/libopencudart_jit.so
        - share/man/man1/opencudart.1
  - script:
      - test "$(opencudart --version)" = "opencudart $PKG_VERSION"
      - opencudart doctor --cpu | grep "compiled where they are hot"
      - test "$(readelf --dynamic "$PREFIX/lib/opencudart/13/libcudart.so.13" | grep -Eo 'SONAME|RPATH|RUNPATH')" = SONAME
    requirements:
      run:
        - binutils

about:
  summary: An open, drop-in CUDA runtime
  description: |
    libcudart for CUDA 12 and 13 programs, with diagnostics, a driver that runs kernels on the CPU, and the
    opencudart command. A program uses it only through `opencudart run`, or after relinking.
  license: MIT AND BSD-2-Clause AND BSD-3-Clause AND Zlib AND Apache-2.0 WITH LLVM-exception AND GPL-3.0-or-later WITH GCC-exception-3.1
  license_file:
    - LICENSE
    - packaging/NOTICES.txt
