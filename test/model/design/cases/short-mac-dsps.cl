// Source: https://community.altera.com/discussions/quartus-prime/how-does-aoc-compiler-map-fixed-point-mac-operations-to-dsp-ip-blocks/278838
// Gist: 759 unrolled 16-bit multiply-adds read through volatile pointers, Arria 10
// Right: Builds: 31% logic, 25% RAM, 25% DSP; 256 DSPs at 512 taps [tool output]
#ifndef TAPS
#define TAPS 512
#endif
__attribute__((max_global_work_dim(0)))
kernel void taps(global volatile short *restrict u, global volatile short *restrict v, global volatile short *restrict w) {
  for (uint row = 0; row < 8; row++) {
    int total = 0;
#pragma unroll
    for (int t = 0; t < TAPS; t++) total += u[t] * v[t];
    w[row] = total >> 1;
  }
}
