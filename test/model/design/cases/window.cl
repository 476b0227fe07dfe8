// Right (inferred from builds on de5net_a7): Both forms should cost about the same. LLVM seems to fold the loads
//   into the loop header, where each gets a cache; normals gets 1.63 times its real logic so.
// The next values are loaded at the end of an iteration, or (NEXT=0) at the start of their own.
kernel void k(global const float *restrict x, global float *restrict y, int n) {
  int base = get_global_id(0) * n;
  float a = x[base], b = x[base + 1], c = x[base + 2], d = x[base + 3];
  for (int i = base; i < base + n; i += 4) {
#if !NEXT
    a = x[i], b = x[i + 1], c = x[i + 2], d = x[i + 3];
#endif
    y[i] = a * b + c * d;
#if NEXT
    a = x[i + 4], b = x[i + 5], c = x[i + 6], d = x[i + 7];
#endif
  }
}
