// A square matrix product through TILE x TILE tiles in local memory. Each work-item makes ROWS x COLUMNS elements.

#ifndef ROWS
#define ROWS 1
#endif
#ifndef COLUMNS
#define COLUMNS 1
#endif
#if COLUMNS > 1
typedef float Columns __attribute__((ext_vector_type(COLUMNS)));
#define COLUMN_OF(columns) columns[column]
#else
typedef float Columns;
#define COLUMN_OF(columns) columns
#endif
#define EACH_COLUMN _Pragma("unroll") for (int column = 0; column < COLUMNS; column++)
#define EACH_ROW _Pragma("unroll") for (int row = 0; row < ROWS; row++)

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
__attribute__((num_simd_work_items(SIMD)))
__attribute__((num_compute_units(UNITS)))
kernel void matrix_product(global float *restrict product, global const float *restrict left,
                           global const float *restrict right, int order) {
  local float left_tile[ROWS * TILE][TILE];
  // Transposed, so that each dot product reads two runs of neighbours.
  local Columns right_tile[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int left_corner = order * ROWS * TILE * (int)get_group_id(1);
  int right_corner = TILE * COLUMNS * (int)get_group_id(0);

  Columns sums[ROWS] = {0};
  for (int end = left_corner + order; left_corner < end; left_corner += TILE, right_corner += TILE * order) {
    EACH_ROW left_tile[row * TILE + y][x] = left[left_corner + order * (row * TILE + y) + x];
    Columns loaded;
    EACH_COLUMN COLUMN_OF(loaded) = right[right_corner + order * y + COLUMNS * x + column];
    right_tile[x][y] = loaded;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll UNROLL
    for (int k = 0; k < TILE; k++) {
      EACH_ROW sums[row] += left_tile[y * ROWS + row][k] * right_tile[x][k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  EACH_ROW EACH_COLUMN {
    product[(get_global_id(1) * ROWS + row) * order + get_global_id(0) * COLUMNS + column] = COLUMN_OF(sums[row]);
  }
}
