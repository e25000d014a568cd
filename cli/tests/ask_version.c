/* Prints the version of whichever runtime answers, which tells ours from the stand-in. */
#include <stdio.h>

int cudaRuntimeGetVersion(int* version);
int cudaFromTheFuture(void);

int main(void) {
#ifdef FROM_THE_FUTURE
  cudaFromTheFuture();
#endif
  int version = 0;
  cudaRuntimeGetVersion(&version);
  printf("%d\n", version / 1000);
  return 0;
}
