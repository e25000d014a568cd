// A product less a number near it, which shows whether the product was rounded. The compiler leaves both to
// the assembler, and cannot see into the second.
extern "C" __global__ void differences(float* values) {
  const float a = values[0];
  const float b = values[1];
  const float c = values[2];
  values[3] = a * b - c;
  asm("{ .reg .f32 m; mul.f32 m, %1, %2; sub.f32 %0, %3, m; }" : "=f"(values[4]) : "f"(a), "f"(b), "f"(c));
}
