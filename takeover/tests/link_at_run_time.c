/* Compiles two sources with NVRTC, links them with nvJitLink, and runs the kernel. The arguments say what
   each source is compiled to: ptx, cubin or lto. */
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int status, const char* call) {
  if (status == 0) return;
  printf("%s gave %d\n", call, status);
  exit(1);
}
#define REQUIRE(call) require((int)(call), #call)

static void add(nvJitLinkHandle link, const char* source, const char* kind) {
  static char bytes[1 << 20];
  const int is_lto = strcmp(kind, "lto") == 0;
  const int is_ptx = strcmp(kind, "ptx") == 0;
  const char* options[] = {"-arch=sm_90", "-rdc=true", "-dlto"};
  nvrtcProgram program = NULL;
  size_t size = 0;
  REQUIRE(nvrtcCreateProgram(&program, source, "source.cu", 0, NULL, NULL));
  REQUIRE(nvrtcCompileProgram(program, is_lto ? 3 : 2, options));
  REQUIRE((is_lto ? nvrtcGetLTOIRSize : is_ptx ? nvrtcGetPTXSize : nvrtcGetCUBINSize)(program, &size));
  REQUIRE(size > sizeof bytes);
  REQUIRE((is_lto ? nvrtcGetLTOIR : is_ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program, bytes));
  const nvJitLinkInputType type = is_lto   ? NVJITLINK_INPUT_LTOIR
                                  : is_ptx ? NVJITLINK_INPUT_PTX
                                           : NVJITLINK_INPUT_CUBIN;
  REQUIRE(nvJitLinkAddData(link, type, bytes, size, kind));
}

int main(int count, char** arguments) {
  REQUIRE(count != 3);
  const char* options[] = {"-arch=sm_90", "-no-cache", "-lto"};
  nvJitLinkHandle link = NULL;
  REQUIRE(nvJitLinkCreate(&link, strcmp(arguments[1], "lto") == 0 || strcmp(arguments[2], "lto") == 0 ? 3 : 2,
                          options));
  add(link,
      "__device__ int times_six(int);\n"
      "extern \"C\" __global__ void kernel(int x) { printf(\"%d\\n\", times_six(x)); }",
      arguments[1]);
  add(link, "__device__ int times_six(int x) { return 6 * x; }", arguments[2]);
  static char cubin[1 << 20];
  size_t size = 0;
  REQUIRE(nvJitLinkComplete(link));
  REQUIRE(nvJitLinkGetLinkedCubinSize(link, &size));
  REQUIRE(size > sizeof cubin);
  REQUIRE(nvJitLinkGetLinkedCubin(link, cubin));
  REQUIRE(nvJitLinkDestroy(&link));

  CUcontext context = NULL;
  CUmodule module = NULL;
  CUfunction kernel = NULL;
  int seven = 7;
  void* parameters[] = {&seven};
  REQUIRE(cuInit(0));
  REQUIRE(cuDevicePrimaryCtxRetain(&context, 0));
  REQUIRE(cuCtxSetCurrent(context));
  REQUIRE(cuModuleLoadData(&module, cubin));
  REQUIRE(cuModuleGetFunction(&kernel, module, "kernel"));
  REQUIRE(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL));
  REQUIRE(cuCtxSynchronize());
  return 0;
}
