// The four STREAM loops as single work-item kernels, unrolled 16 times.

#define LOOP(name)                                                                                     \
  __kernel void name(__global float *restrict a, __global float *restrict b, __global float *restrict c, \
                     float factor, uint count)

LOOP(copy) {
#pragma unroll 16
  for (uint i = 0; i < count; i++) c[i] = a[i];
}

LOOP(scale) {
#pragma unroll 16
  for (uint i = 0; i < count; i++) b[i] = factor * c[i];
}

LOOP(add) {
#pragma unroll 16
  for (uint i = 0; i < count; i++) c[i] = a[i] + b[i];
}

LOOP(triad) {
#pragma unroll 16
  for (uint i = 0; i < count; i++) a[i] = b[i] + factor * c[i];
}
