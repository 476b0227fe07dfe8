// Source: https://github.com/doonny/PipeCNN/issues/56
// Gist: DSP count of 8 x 64 char multiply-adds
// Right: 256 DSPs for 512 multiplies (the vendor's blow-up at 1,024 multiplies was not tried) [tool output]
#pragma OPENCL EXTENSION cl_intel_channels : enable
#define WIDE 8
#define LANES 64
typedef struct { char at[LANES][WIDE]; } Tile;
typedef struct { int at[LANES]; } Sums;
channel Tile samples, weights;
channel Sums sums;
__attribute__((max_global_work_dim(0)))
kernel void lanes(int n) {
  for (int i = 0; i < n; i++) {
    Tile s = read_channel_intel(samples), w = read_channel_intel(weights);
    Sums r;
#pragma unroll
    for (int l = 0; l < LANES; l++) {
      int total = 0;
#pragma unroll
      for (int k = 0; k < WIDE; k++) total += s.at[l][k] * w.at[l][k];
      r.at[l] = total;
    }
    write_channel_intel(sums, r);
  }
}
kernel void feed(global const Tile *restrict s, global const Tile *restrict w, int n) {
  for (int i = 0; i < n; i++) { write_channel_intel(samples, s[i]); write_channel_intel(weights, w[i]); }
}
kernel void drain(global Sums *restrict r, int n) { for (int i = 0; i < n; i++) r[i] = read_channel_intel(sums); }
