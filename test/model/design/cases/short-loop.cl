// Right (inferred from builds on de5net_a7): The vendor unrolls short constant loops unasked, up to some size of
//   body: loops of 7 and 8 trips on float were, and the same on float2 were not.
kernel void k(global float *restrict y, int n) {
  int g = get_global_id(0);
  float v = g;
#if PRAGMA
#pragma unroll
#endif
  for (int i = 0; i < 4; i++) v = v * v + 0.5f;
  y[g] = v;
}
