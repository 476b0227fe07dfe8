#ifndef TERMS
#define TERMS 16
#endif

// Each term is half the last, so fewer terms give first a close result and then another one.
kernel void series(global const float *x, global float *out) {
  int i = get_global_id(0);
  float sum = 0, term = x[i];
  for (int t = 0; t < TERMS; t++, term *= 0.5f) sum += term;
  out[i] = sum;
}

// The group size is part of the result.
kernel void grouped(global int *out) { out[get_global_id(0)] = get_local_id(0); }

kernel void total(global const int *x, global int *sum, int n) {
  for (int i = 0; i < n; i++) *sum += x[i];
}

int sum_of(global const int *x, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += x[i];
  return sum;
}

kernel void twice(global const int *x, global const int *y, global int *out, int n) { *out = sum_of(x, n) - sum_of(y, n); }

kernel void silent(int n) {}
