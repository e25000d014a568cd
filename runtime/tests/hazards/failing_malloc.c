// Preloaded, this fails allocation number FAIL_ALLOCATION of those that libcudart asks for, and counts them
// at exit.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void* __libc_malloc(size_t size);

static atomic_long allocations;

static int is_the_runtime(void* caller) {
  struct dl_find_object found;
  return _dl_find_object(caller, &found) == 0 && strstr(found.dlfo_link_map->l_name, "libcudart.so") != NULL;
}

void* malloc(size_t size) {
  const char* chosen = getenv("FAIL_ALLOCATION");
  if (chosen != NULL && is_the_runtime(__builtin_return_address(0)) &&
      ++allocations == strtol(chosen, NULL, 10))
    return NULL;
  return __libc_malloc(size);
}

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "allocations=%ld\n", (long)allocations);
}
