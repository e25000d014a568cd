// Makes NVML's figures agree with --memory-limit, since frameworks size themselves by them too.
#pragma once

namespace opencudart::interposer {

// Ours for what dlsym has found under that name, or else the same.
void* stand_before_nvml(const char* name, void* address);

}  // namespace opencudart::interposer
