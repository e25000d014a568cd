// Preloaded, this fails call number FAIL_ALLOCATION of those that the library FAIL_IN makes to malloc, or
// else call number FAIL_MAPPING to mmap, and counts them at exit. With a + after the number, all the later
// ones fail too.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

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

static int must_fail(const char* variable, void* caller) {
  const char* choice = getenv(variable);
  const char* library = getenv("FAIL_IN");
  if (choice == NULL || library == NULL || !is_in(library, caller) || !is_chosen(++allocations, choice))
    return 0;
  errno = ENOMEM;
  return 1;
}

void* malloc(size_t size) {
  return must_fail("FAIL_ALLOCATION", __builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  if (must_fail("FAIL_MAPPING", __builtin_return_address(0))) return MAP_FAILED;
  return (void*)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "allocations=%ld\n", (long)allocations);
}
