// A driver with a function that no toolkit has, and a program that calls it, as linked and as looked up.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef int Function(int, int, int, int, int, int, int, int, int, float);
Function cuOfTheFuture;

#ifdef DRIVER

int cuGetProcAddress_v2(void) { return 1; }

int cuOfTheFuture(int a, int b, int c, int d, int e, int f, int g, int h, int i, float last) {
  const int digits[] = {a, b, c, d, e, f, g, h, i, (int)(last * 4)};
  int number = 0;
  for (int place = 0; place < 10; ++place) number = number * 10 + digits[place];
  return number;
}

#else

static void show(Function* function, char end) {
  Dl_info place;
  dladdr((void*)function, &place);
  printf("%s %d%c", strrchr(place.dli_fname, '/') + 1, function(1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5F), end);
}

int main(void) {
  show(cuOfTheFuture, ' ');
  show((Function*)dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuOfTheFuture"), '\n');
}

#endif
