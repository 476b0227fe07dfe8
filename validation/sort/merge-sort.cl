// A bottom-up merge sort in global memory. In each pass the work-items share out the pairs of runs, so the last passes
// leave most of them idle. With several groups, each sorts a part, and a second launch merges the parts.

#define ITEM (ITEMS > 1 ? (int)get_local_id(0) : 0)

__attribute__((reqd_work_group_size(ITEMS, 1, 1)))
__attribute__((num_compute_units(UNITS)))
kernel void merge_sort(global int *restrict keys, global int *restrict spare, int length, int first_run) {
  int base = GROUPS > 1 ? get_group_id(0) * length : 0;
  global int *from = keys + base, *to = spare + base;
  for (int run = first_run; run < length; run *= 2) {
    int share = max(2 * run, length / ITEMS);
    for (int start = ITEM * share; start < min((ITEM + 1) * share, length); start += 2 * run) {
      int middle = start + run, end = middle + run;
      int a = start, b = middle, out = start;
      while (a < middle && b < end) {
        int first = from[a], second = from[b];
        if (first <= second) to[out++] = first, a++;
        else to[out++] = second, b++;
      }
      while (a < middle) to[out++] = from[a++];
      while (b < end) to[out++] = from[b++];
    }
    global int *emptied = from;
    from = to;
    to = emptied;
#if ITEMS > 1
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
  }
}
