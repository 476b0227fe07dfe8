// Source: https://github.com/oneapi-src/oneAPI-samples/tree/2021.3.0/DirectProgramming/DPC++FPGA/Tutorials/DesignPatterns/onchip_memory_cache
// Gist: A 64-bin histogram of 2^24 values, plain and with a 5-deep cache and safelen(5)
// Right: 114 ms (about 2 cycles a value); cached: II 1 and 59 ms [tool output and measurement]
#define BINS 64
#define RECENT 5
kernel void plain(global const uint *restrict in, global uint *restrict out, int n) {
  uint count[BINS];
  for (int b = 0; b < BINS; b++) count[b] = 0;
  for (int i = 0; i < n; i++) count[in[i] % BINS]++;
  for (int b = 0; b < BINS; b++) out[b] = count[b];
}
kernel void forwarded(global const uint *restrict in, global uint *restrict out, int n) {
  uint count[BINS], bin[RECENT + 1], value[RECENT + 1];
  for (int b = 0; b < BINS; b++) count[b] = 0;
#pragma unroll
  for (int k = 0; k <= RECENT; k++) { bin[k] = BINS; value[k] = 0; }
#pragma ivdep safelen(RECENT)
  for (int i = 0; i < n; i++) {
    uint b = in[i] % BINS, now = count[b];
#pragma unroll
    for (int k = 0; k <= RECENT; k++) if (bin[k] == b) now = value[k];
    count[b] = value[RECENT] = now + 1;
    bin[RECENT] = b;
#pragma unroll
    for (int k = 0; k < RECENT; k++) { bin[k] = bin[k + 1]; value[k] = value[k + 1]; }
  }
  for (int b = 0; b < BINS; b++) out[b] = count[b];
}
