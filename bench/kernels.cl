// The kernels that the benchmark runs on every implementation.

kernel void vector_add(global const float *restrict x, global const float *restrict y, global float *restrict sum) {
  size_t i = get_global_id(0);
  sum[i] = x[i] + y[i];
}

#define TIMES_4(step) step step step step
#define TIMES_1024(step) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(step)))))

kernel void chain(global const float *restrict x, global float *restrict result) {
  size_t i = get_global_id(0);
  float factor = x[i] * 0.5f;
  float value = 1;
  TIMES_1024(value = value * factor + 0.25f;)
  result[i] = value;
}

kernel void stencil(global const float *restrict in, global float *restrict out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  int i = y * width + x;
  if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

#define TILE 16

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matrix_product(global const float *restrict a, global const float *restrict b, global float *restrict c,
                           int order) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < order; start += TILE) {
    a_tile[y][x] = a[row * order + start + x];
    b_tile[y][x] = b[(start + y) * order + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * order + column] = sum;
}

#define GROUP 256

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void reduction(global const float *restrict x, global float *restrict sums) {
  local float partial[GROUP];
  int i = get_local_id(0);
  partial[i] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = GROUP / 2; distance > 0; distance /= 2) {
    if (i < distance) partial[i] += partial[i + distance];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i == 0) sums[get_group_id(0)] = partial[0];
}

kernel void histogram(global const float *restrict x, global int *restrict bins) {
  atomic_inc(&bins[(int)(x[get_global_id(0)] * 256)]);
}

// Each work-item follows a Collatz sequence, so neighbours loop for very different lengths.
kernel void divergent(global int *restrict lengths) {
  uint value = get_global_id(0) + 1;
  int length = 0;
  while (value > 1 && length < 1000) {
    value = value % 2 ? 3 * value + 1 : value / 2;
    length++;
  }
  lengths[get_global_id(0)] = length;
}

kernel void tiny(global int *counter) { *counter += 1; }
