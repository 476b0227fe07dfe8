// Streams of WIDTH floats a work-item, shaped like the NDRange kernels of FPGAMemBench. rRwW reads R arrays and writes W.

#define STREAM(name)                                                                                   \
  __attribute__((reqd_work_group_size(1024 / WIDTH, 1, 1))) __kernel void name(                        \
      __global float *restrict a, __global float *restrict b, __global float *restrict c,              \
      __global float *restrict d, int offset)
#define FIRST (offset + get_group_id(0) * 1024 + get_local_id(0) * WIDTH)

STREAM(r1w0) {
  float kept[WIDTH];
#pragma unroll
  for (int lane = 0; lane < WIDTH; lane++) kept[lane] = a[FIRST + lane];
  int bits = 0;
#pragma unroll
  for (int lane = 0; lane < WIDTH; lane++) bits |= as_int(kept[lane]);
  // The data are zero, so this never stores, but the loads must stay.
  if (bits != 0) d[0] = 1.0f;
}

STREAM(r1w1) {
#pragma unroll
  for (int lane = 0; lane < WIDTH; lane++) d[FIRST + lane] = a[FIRST + lane];
}

STREAM(r2w1) {
#pragma unroll
  for (int lane = 0; lane < WIDTH; lane++) d[FIRST + lane] = a[FIRST + lane] + b[FIRST + lane];
}

STREAM(r3w1) {
#pragma unroll
  for (int lane = 0; lane < WIDTH; lane++) d[FIRST + lane] = a[FIRST + lane] + b[FIRST + lane] + c[FIRST + lane];
}

STREAM(r2w2) {
#pragma unroll
  for (int lane = 0; lane < WIDTH; lane++) {
    c[FIRST + lane] = a[FIRST + lane];
    d[FIRST + lane] = b[FIRST + lane];
  }
}
