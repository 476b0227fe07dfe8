// Source: https://community.intel.com/t5/Intel-Quartus-Prime-Software/Reducing-memory-replication/td-p/247167
// Gist: A 2 MB private array blows up once an outer loop is put round it
// Right: 16 private copies for overlapping iterations; 697% of the RAM [tool output; the kernel and board were not
//   posted, so this is a stand-in]
#define WORDS (2097152 / 16)
kernel void scramble(global const uint4 *restrict in, global uint4 *restrict out, int jobs, int rounds) {
#pragma unroll 1
  for (int job = 0; job < jobs; job++) {
    uint4 pad[WORDS];
    for (int i = 0; i < WORDS; i++) pad[i] = in[job * WORDS + i];
    uint4 key = pad[0];
    for (int r = 0; r < rounds; r++) {
      uint at = key.x % WORDS;
      key ^= pad[at];
      pad[at] = key + 1;
    }
    for (int i = 0; i < WORDS; i++) out[job * WORDS + i] = pad[i];
  }
}
