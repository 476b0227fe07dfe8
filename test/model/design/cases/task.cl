// Right (inferred from builds on de5net_a7): With `task`, a kernel is a pipelined single work-item even if it calls
//   get_global_id. Spector's fastest fir takes 0.70 ms, and 61.9 ms here.
__attribute__((task))
kernel void k(global const float *restrict x, global float *restrict y, int n) {
  int base = ID * n;  // -DID=0 or -DID=get_global_id(0)
  for (int i = 0; i < n; i++) y[base + i] = x[base + i] + 1;
}
