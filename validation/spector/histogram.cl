// A histogram of bytes. Each work-item counts its share into COPIES private tables, and a second kernel adds the shares.

#define BINS 256
#define WORKERS (ITEMS * GROUPS)
#define EACH_COPY(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)

// The published designs pad each table by one entry.
#define DECLARE(copy) uint table##copy[BINS + 1];
#define CLEAR(copy) if (copy < COPIES) table##copy[bin] = 0;
#define COUNT(copy) if (copy < COPIES && (copy == 0 || i + copy < share)) table##copy[bytes[start + i + copy]]++;
#define ADD(copy) if (copy < COPIES) total += table##copy[bin];

__attribute__((reqd_work_group_size(ITEMS, 1, 1)))
__attribute__((num_compute_units(UNITS)))
kernel void count(global const uchar *restrict bytes, global uint *restrict shares, int share) {
  int worker = WORKERS > 1 ? get_global_id(0) : 0;
  int start = worker * share;
  EACH_COPY(DECLARE)
  for (int bin = 0; bin <= BINS; bin++) {
    EACH_COPY(CLEAR)
  }
  for (int i = 0; i < share; i += COPIES) {
    EACH_COPY(COUNT)
  }
  for (int bin = 0; bin < BINS; bin++) {
    uint total = 0;
    EACH_COPY(ADD)
    shares[worker * BINS + bin] = total;
  }
}

#if WORKERS > 1
kernel void add_shares(global const uint *restrict shares, global uint *restrict histogram) {
  uint totals[BINS];
  for (int bin = 0; bin < BINS; bin++) totals[bin] = shares[bin];
  for (int worker = 1; worker < WORKERS; worker++) {
    for (int bin = 0; bin < BINS; bin++) totals[bin] += shares[worker * BINS + bin];
  }
  for (int bin = 0; bin < BINS; bin++) histogram[bin] = totals[bin];
}
#endif
