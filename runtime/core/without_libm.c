// For the static library, which must link into a C program that has no -lm. fmt calls this one function of
// the maths library, and Clang does not inline it.
#include <math.h>

double ceil(double x) {
  if (!(fabs(x) < 0x1p52)) return x;
  const double whole = (double)(long long)x;
  return copysign(whole < x ? whole + 1 : whole, x);
}
