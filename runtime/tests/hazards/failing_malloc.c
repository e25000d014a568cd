// Preloaded, this fails allocation number FAIL_ALLOCATION of those that the library FAIL_IN asks for, and
// counts them at exit. With a + after the number, all the later ones fail too.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void* __libc_malloc(size_t size);

static atomic_long allocations;

static int is_in(const char* library, void* caller) {
  struct dl_find_object found;
  return _dl_find_object(caller, &found) == 0 && strstr(found.dlfo_link_map->l_name, library) != NULL;
}

static int is_chosen(long number, const char* choice) {
  char* rest = NULL;
  const long first = strtol(choice, &rest, 10);
  return *rest == '+' ? number >= first : number == first;
}

void* malloc(size_t size) {
  const char* choice = getenv("FAIL_ALLOCATION");
  const char* library = getenv("FAIL_IN");
  if (choice != NULL && library != NULL && is_in(library, __builtin_return_address(0)) &&
      is_chosen(++allocations, choice))
    return NULL;
  return __libc_malloc(size);
}

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "allocations=%ld\n", (long)allocations);
}
