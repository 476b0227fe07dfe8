// Right (inferred from builds on de5net_a7): On SDK 14.1 a kernel like this scaled fully with its units, against the
//   forum threads. Real images record `work_group_invariant`, which can settle when it holds.
__attribute__((reqd_work_group_size(256, 1, 1))) __attribute__((num_compute_units(UNITS)))
kernel void k(global const char *restrict x, global char *restrict y, int n) {
  int g = get_global_id(0);
  if (x[g] == 1) y[g] = 1;
}
