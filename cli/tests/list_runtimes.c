// Finds the runtime in the two ways of libraries that serve both major versions.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

int cudaRuntimeGetVersion(int* version);

// The machine may have NVIDIA's library of that name, which a program opens with or without us.
static int opens_ours(const char* name) {
  void* library = dlopen(name, RTLD_NOW);
  struct link_map* map = NULL;
  return library != NULL && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 &&
         strstr(map->l_name, "/opencudart/") != NULL;
}

int main(int argc, char** argv) {
  int version = 0;
  if (cudaRuntimeGetVersion(&version) != 0) return 1;

  char line[4096];
  const char* name = NULL;
  FILE* maps = fopen("/proc/self/maps", "re");
  while (name == NULL && fgets(line, sizeof line, maps) != NULL) name = strstr(line, "libcudart.so.");
  printf("mapped: %s", name != NULL ? name + strlen("libcudart.so.") : "none\n");
  fclose(maps);

  printf("opens:%s%s\narguments:", opens_ours("libcudart.so.12") ? " 12" : "",
         opens_ours("libcudart.so.13") ? " 13" : "");
  for (int index = 1; index < argc; ++index) printf(" [%s]", argv[index]);
  puts("");
  return 0;
}
