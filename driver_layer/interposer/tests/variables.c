// Loads the driver as several extension wranglers do.
#include <dlfcn.h>

int (*cuInit)(unsigned flags);

int start(void) {
  *(void**)&cuInit = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");
  return cuInit(0);
}
