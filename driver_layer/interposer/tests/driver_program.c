// A program of the Driver API. Its first argument says what it does.
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) ((call) == CUDA_SUCCESS ? (void)0 : (puts("failed: " #call), exit(1)))

enum { mib = 1 << 20 };

static const char ptx[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n"
    ".entry store(.param .u64 to) { .reg .u64 p; ld.param.u64 p, [to]; st.global.u32 [p], 42; ret; }";

static CUresult launch(CUdeviceptr target, unsigned threads) {
  static CUfunction store;
  if (store == NULL) {
    CUmodule module = NULL;
    MUST(cuModuleLoadData(&module, ptx));
    MUST(cuModuleGetFunction(&store, module, "store"));
  }
  void* arguments[] = {&target};
  return cuLaunchKernel(store, 2, 1, 1, threads, 1, 1, 0, NULL, arguments, NULL);  // launch
}

static void work(void) {
  CUdeviceptr block = 0;
  MUST(cuMemAlloc(&block, mib));  // allocation
  MUST(launch(block, 32));
  int value = 0;
  MUST(cuMemcpyDtoH(&value, block, sizeof value));
  printf("%d\n", value);
}

static void print_memory(void) {
  size_t free = 0;
  size_t total = 0;
  MUST(cuMemGetInfo(&free, &total));
  printf("%zu/%zu ", free / mib, total / mib);
}

// As an allocator with expandable segments does.
static void map_memory(void) {
  const CUmemAllocationProp on_device = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                         .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};
  const size_t size = (size_t)4 * mib;
  CUdeviceptr range = 0;
  CUmemGenericAllocationHandle handles[3];
  MUST(cuMemAddressReserve(&range, 1024 * size, 0, 0, 0));
  for (int each = 0; each < 2; ++each) {
    MUST(cuMemCreate(&handles[each], size, &on_device, 0));
    MUST(cuMemMap(range + each * size, size, 0, handles[each], 0));
  }
  printf("%d ", cuMemCreate(&handles[2], size, &on_device, 0));
  MUST(cuMemRelease(handles[0]));
  print_memory();
  MUST(cuMemUnmap(range, 2 * size));
  print_memory();
  MUST(cuMemRelease(handles[1]));
  print_memory();
  MUST(cuMemAddressFree(range, 1024 * size));
}

static void make_mistakes(void) {
  CUdeviceptr block = 0;
  MUST(cuMemAlloc(&block, 16));
  launch(block, 2048);
  cuMemcpyHtoD(block, ptx, 64);
  MUST(cuMemFree(block));
  cuMemFree(block);
}

int main(int count, char** words) {
  const char* what = count > 1 ? words[1] : "";
  CUcontext context = NULL;
  MUST(cuInit(0));
  if (strcmp(what, "own-context") == 0) {
    MUST(cuCtxCreate(&context, NULL, 0, 0));
    work();
    return cuCtxDestroy(context);
  }
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  if (strcmp(what, "map") == 0) {
    map_memory();
  } else if (strcmp(what, "mistakes") == 0) {
    make_mistakes();
  } else if (strcmp(what, "many") == 0) {
    CUdeviceptr block = 0;
    MUST(cuMemAlloc(&block, mib));
    for (int each = 1; each < 100; ++each) MUST(launch(block, 32));
    work();
  } else if (strcmp(what, "fault") == 0) {
    launch(0, 1);
    cuCtxSynchronize();
  } else {
    work();
  }
  if (strcmp(what, "leak") != 0) cuDevicePrimaryCtxRelease(0);
  return 0;
}
