#define SIDE 128
kernel void fold(global const float *restrict in, global float *restrict out) {
  float source[SIDE][SIDE], folded[SIDE][SIDE];
  for (int e = 0; e < SIDE * SIDE; e++) { source[e / SIDE][e % SIDE] = in[e]; folded[e / SIDE][e % SIDE] = 0; }
#pragma ivdep safelen(SAFE)
  for (uint step = 0; step < SIDE * SIDE * SIDE; step++) {
    uint row = step % SIDE;
#pragma unroll
    for (int c = 0; c < SIDE; c++) folded[row][c] += source[c][row];
  }
  for (int e = 0; e < SIDE * SIDE; e++) out[e] = folded[e / SIDE][e % SIDE];
}
