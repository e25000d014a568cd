/* Somebody else's libcudart, of any version, as a program would find it without us. */
int cudaRuntimeGetVersion(int* version) {
  *version = 99000;
  return 0;
}

int cudaFromTheFuture(void) { return 0; }
