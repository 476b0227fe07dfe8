// A dot product in a single work-item: a reduction that streams through memory.
kernel void dot_product(global const float *x, global const float *y, global float *result, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  *result = sum;
}
