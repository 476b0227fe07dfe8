// Source: https://github.com/oneapi-src/oneAPI-samples/tree/2021.3.0/DirectProgramming/DPC++FPGA/Tutorials/Features/max_concurrency
// Gist: An outer loop fills a private array in one inner loop and sums it in the next
// Right: 50,000 passes: 1,457 ms by default, 2,948 at max_concurrency 1, 1,472 at 2; RAM grows with the setting
//   [measurement]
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
