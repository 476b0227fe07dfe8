// Right (inferred from builds on de5net_a7): Unrolled copies whose branches store to one buffer run one after
//   another: Spector's normals takes 88 to 142 cycles a point at any unroll.
// U unrolled copies, each with branches that store to one buffer. Launch one work-item.
kernel void k(global const float *restrict x, global float *restrict y, int n) {
  int base = get_global_id(0) * n;
#pragma unroll U
  for (int i = base; i < base + n; i++) {
    float v = x[i];
    if (v < 0) y[2 * i] = 0;
    else { y[2 * i] = rsqrt(v); y[2 * i + 1] = v * v; }
  }
}
