// Adds a matrix in compressed sparse rows times a vector to `result`, one work-item a row and UNROLL entries a pass.

__attribute__((reqd_work_group_size(ITEMS, 1, 1)))
__attribute__((num_compute_units(UNITS)))
kernel void sparse_product(uint rows, global const uint *restrict row_starts, global const uint *restrict columns,
                           global const float *restrict entries, constant float *restrict vector,
                           global float *restrict result) {
  size_t row = get_global_id(0);
  if (row >= rows) return;
  float sum = result[row];
  uint end = row_starts[row + 1];
  for (size_t at = row_starts[row]; at < end; at += UNROLL) {
    if (at + UNROLL - 1 < end) {
      float part = 0;
#pragma unroll
      for (int i = 0; i < UNROLL; i++) part += entries[at + i] * vector[columns[at + i]];
      sum += part;
    } else {
      for (size_t last = at; last < end; last++) sum += entries[last] * vector[columns[last]];
    }
  }
  result[row] = sum;
}
