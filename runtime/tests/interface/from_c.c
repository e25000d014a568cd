/* opencudart.h serves C89. */
#include <opencudart/opencudart.h>
#include <stdio.h>

int main(void) {
  const char* (*const version)(void) = opencudart_version;
  return puts(version()) < 0;
}
