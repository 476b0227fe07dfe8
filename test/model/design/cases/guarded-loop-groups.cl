// Right (inferred from builds on de5net_a7): A loop under a branch on the work-item stops SIMD (97 of 97 real pairs;
//   none of 8 without a loop) and leaves about two groups in flight, each for hundreds of cycles.
// A loop with the same trip count in every work-item, under a work-item-dependent guard, before a barrier.
// LIMIT=1 forces the two groups in flight that the vendor evidently builds.
__attribute__((reqd_work_group_size(8, 1, 1))) __attribute__((num_simd_work_items(SIMD)))
kernel void k(global const float *restrict x, global float *restrict y, int n) {
#if LIMIT
  __attribute__((private_copies(2)))
#endif
  local float t[8];
  int l = get_local_id(0), g = get_global_id(0);
  if (g >= n) return;
  float v = x[g];
  for (int i = 0; i < n >> 14; i++) v = v * v + 0.5f;
  t[l] = v;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[g] = t[7 - l];
}
