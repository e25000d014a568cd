// A program of scenes. `PROGRAM NAME` runs the one that is corrected, and `PROGRAM NAME wrong` the one with
// the mistake.
#pragma once

#include <cstdio>
#include <map>
#include <string>

using Scenes = std::map<std::string, void (*)(bool is_wrong)>;

inline int run_scene(const Scenes& scenes, int count, char** words) {
  if (count < 2) {
    for (const auto& [name, scene] : scenes) std::puts(name.c_str());
    return 0;
  }
  scenes.at(words[1])(count > 2);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 3;
}

inline int* last_allocation = nullptr;  // For a debugger.

template <typename T = int>
T* fresh(size_t count = 1024) {
  T* values = nullptr;
  cudaMalloc(&values, count * sizeof(T));  // allocation
  last_allocation = reinterpret_cast<int*>(values);
  return values;
}

template <typename T = int>
T* zeros(size_t count = 1024) {
  T* values = fresh<T>(count);
  cudaMemset(values, 0, count * sizeof(T));
  cudaDeviceSynchronize();
  return values;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}
