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
