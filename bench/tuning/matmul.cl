// host-examples/tuning/matmul.cl with restrict. The sweep adds the rest.
kernel void matmul(global const float *restrict a, global const float *restrict b, global float *restrict c, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
