// host-examples/tuning/dot.cl with restrict. The sweep adds the rest.
kernel void dot_product(global const float *restrict x, global const float *restrict y, global float *restrict result, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  *result = sum;
}
