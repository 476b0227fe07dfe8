// Right (inferred from builds on de5net_a7): Spector's spmv suggests about 20 RAM blocks for each port into the
//   constant cache.
kernel void k(constant float *restrict x, global float *restrict y, int n) {
  int g = get_global_id(0);
  float s = 0;
#pragma unroll
  for (int j = 0; j < PORTS; j++) s += x[(g * g + j * n) & 511];
  y[g] = s;
}
