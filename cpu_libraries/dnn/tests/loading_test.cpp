// cuDNN and NCCL let a framework start, and refuse its first real call by name.
#include "cpu_driver/api/tests/fresh_process.hpp"

extern "C" {
size_t cudnnGetVersion();
const char* cudnnGetErrorString(int status);
int cudnnCreate(void** handle);
int cudnnSetStream(void* handle, CUstream stream);
int cudnnDestroy(void* handle);
int cudnnCreateTensorDescriptor(void** descriptor);
int ncclGetVersion(int* version);
int ncclGroupStart();
}

TEST_CASE("cuDNN has handles, and no descriptors") {
  CHECK(cudnnGetVersion() / 10000 == 9);
  CHECK(fresh::output_of({},
                         [] {
                           void* handle = nullptr;
                           std::cout << cudnnCreate(&handle) << cudnnSetStream(handle, nullptr)
                                     << cudnnDestroy(handle) << '\n';
                           std::cout << cudnnGetErrorString(cudnnCreateTensorDescriptor(&handle));
                         }) ==
        "000\nopencudart: cudnnCreateTensorDescriptor: the function is not supported on the CPU\n"
        "CUDNN_STATUS_NOT_SUPPORTED");
}

TEST_CASE("NCCL has a version, and no groups") {
  int version = 0;
  CHECK(ncclGetVersion(&version) == 0);
  CHECK(version / 10000 == 2);
  CHECK(fresh::output_of({}, [] { std::cout << ncclGroupStart(); }) ==
        "opencudart: ncclGroupStart: the function is not supported on the CPU\n5");
}
