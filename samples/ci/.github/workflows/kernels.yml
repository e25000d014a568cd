# For a repository that has opencudart as a submodule, and its wheel at a URL in the variable OPENCUDART_WHEEL.
name: Kernels
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install --yes cmake git python3-venv
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: cmake -S . -B build && cmake --build build
      - uses: ./opencudart
        with:
          package: ${{ vars.OPENCUDART_WHEEL }}
          command: ctest --test-dir build --output-on-failure
