// Source: https://stackoverflow.com/questions/59359329
// Gist: A SIMD 4 matrix product with its loop inside a bounds check on the ids is not vectorised
// Right: Vendor warning: branching depends on the thread id, so it cannot vectorise (1 lane) [tool output; board
//   not stated]
__attribute__((reqd_work_group_size(16, 16, 1))) __attribute__((num_simd_work_items(4))) __attribute__((num_compute_units(2)))
kernel void product(int rows, int cols, int depth, global float *p, global float *q, global float *r) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < cols && y < rows) {
    float dot = 0;
    for (int t = 0; t < depth; t++) dot += p[x * cols + t] * q[t * depth + y];
    r[x * cols + y] = dot;
  }
}
