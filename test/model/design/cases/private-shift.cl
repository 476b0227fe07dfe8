// Right (inferred from builds on de5net_a7): The variable index is dear: in Spector's fir, removing it cuts logic to
//   0.71 and raises the clock 1.36 times.
// A shift register that is also read with a variable index (FULL=0), or only with constants (FULL=1).
kernel void k(global const float *restrict x, global float *restrict y, int n) {
  int base = get_global_id(0) * n;
  float w[32] = {0};
  for (int i = base; i < base + n; i++) {
#pragma unroll
    for (int j = 0; j < 31; j++) w[j] = w[j + 1];
    w[31] = x[i];
    float s = 0;
#if FULL
#pragma unroll
#else
#pragma unroll 16
#endif
    for (int j = 0; j < 32; j++) s += w[j];
    y[i] = s;
  }
}
