#define SIZE 8192
kernel void fill_then_sum(global const int *restrict in, global int *restrict out, int passes, int gain) {
  int total = 0;
#ifdef C
#pragma max_concurrency C
#endif
  for (int p = 0; p < passes; p++) {
    int scratch[SIZE];
    for (uint k = 0; k < SIZE; k++) scratch[k] = in[(4 * p + k) % SIZE] * gain;
    for (uint k = 0; k < SIZE; k++) total += scratch[k];
  }
  *out = total;
}
