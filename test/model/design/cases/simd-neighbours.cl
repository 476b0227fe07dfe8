// Right (inferred from builds on de5net_a7): SIMD does not multiply the traffic of neighbouring accesses. Spector's
//   sobel with 8 pixels an item goes from 5.25 to 4.51 ms, and 61,926 to 70,030 ALMs, at SIMD 2.
__attribute__((reqd_work_group_size(64, 1, 1))) __attribute__((num_simd_work_items(SIMD)))
kernel void k(global const int *restrict x, global int *restrict y, int n) {
  int g = get_global_id(0);
#pragma unroll
  for (int j = 0; j < 8; j++) y[8 * g + j] = x[8 * g + j] + 1;
}
