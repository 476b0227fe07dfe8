// The circuit of a bottom-up merge sort. With TILE above 1, runs of that length are first sorted in local memory.
//
// This is built for its area and clock, and never run. The published kernel swaps its buffers after each pass and hands
// them to a function with restrict parameters. The model does not see those, so the swap is left out here instead.

#if ITEMS > 1
#define ITEM ((int)get_local_id(0))
#define WAIT(fence) barrier(fence)
#else
#define ITEM 0
#define WAIT(fence)
#endif

// Merges this work-item's share of the pairs of runs. A macro, since it serves both local and global memory.
#define MERGE_PASS(from, to, length, run, pairs)                                                   \
  int pair = 2 * run, share = max(1, (pairs) / ITEMS) * pair;                                      \
  int stop = ITEM == ITEMS - 1 ? length - 1 : min((ITEM + 1) * share, length - 1);                 \
  for (int start = ITEM * share; start < stop; start += pair) {                                    \
    int middle = min(start + run, length), end = min(start + pair, length);                        \
    int a = start, b = middle, out = start;                                                        \
    while (a < middle && b < end) {                                                                \
      int first = from[a], second = from[b];                                                       \
      if (first <= second) to[out++] = first, a++;                                                 \
      else to[out++] = second, b++;                                                                \
    }                                                                                              \
    while (a < middle) to[out++] = from[a++];                                                      \
    while (b < end) to[out++] = from[b++];                                                         \
  }

__attribute__((reqd_work_group_size(ITEMS, 1, 1)))
__attribute__((num_compute_units(UNITS)))
kernel void merge_sort(global int *restrict keys, global int *restrict spare, int length, int sorted_run) {
  int base = GROUPS > 1 ? get_group_id(0) * length : 0;
  global int *source = keys + base, *target = spare + base;
  // One group sorts everything. Several leave runs that a second launch merges.
  int first_run = GROUPS > 1 && sorted_run > 1 ? sorted_run : TILE;

#if TILE > 1
  local int tile[TILE], merged[TILE];
  if (first_run == TILE) {
    for (int corner = 0; corner < length; corner += TILE) {
      if (ITEM == 0) for (int i = 0; i < TILE; i++) tile[i] = source[corner + i];
      WAIT(CLK_LOCAL_MEM_FENCE);
      for (int pass = 0; (1 << pass) < TILE; pass++) {
        MERGE_PASS(tile, merged, TILE, (1 << pass), TILE >> (pass + 1))
        WAIT(CLK_LOCAL_MEM_FENCE);
        if (ITEM == 0) for (int i = 0; i < TILE; i++) tile[i] = merged[i];
        WAIT(CLK_LOCAL_MEM_FENCE);
      }
      if (ITEM == 0) for (int i = 0; i < TILE; i++) target[corner + i] = merged[i];
      WAIT(CLK_GLOBAL_MEM_FENCE);
    }
  }
#endif

#if GROUPS > 1
  for (int run = first_run; run < length; run *= 2) {
    int pairs = length / (2 * run);
#else
  for (int pass = 0; (TILE << pass) < length; pass++) {
    int run = TILE << pass, pairs = length / TILE >> (pass + 1);
#endif
    MERGE_PASS(source, target, length, run, pairs)
    WAIT(CLK_GLOBAL_MEM_FENCE);
  }
}
