// Access patterns shaped like the microbenchmarks of Dávila-Guzmán et al. Each reads INPUTS arrays and writes z.

#ifdef HBM
#define AT(channel) __attribute__((buffer_location(#channel)))
#else
#define AT(channel)
#endif
#define SUM(at) \
  (INPUTS == 0 ? (at) : a[at] + (INPUTS > 1 ? b[at] + (INPUTS > 2 ? c[at] + (INPUTS > 3 ? d[at] : 0) : 0) : 0))

__attribute__((reqd_work_group_size(32768, 1, 1), num_simd_work_items(SIMD))) __kernel void pattern(
    __global AT(HBM1) const int *restrict a, __global AT(HBM2) const int *restrict b,
    __global AT(HBM3) const int *restrict c, __global AT(HBM4) const int *restrict d,
    __global AT(HBM0) int *restrict z) {
  int id = get_global_id(0);
#if defined(streams)
  z[id] = SUM(id);
#elif defined(triples)
#pragma unroll
  for (int k = 0; k < 3; k++) z[3 * id + 2 - k] = SUM(3 * id + k);
#elif defined(scattered)
  // The same 2,048 pseudo-random places, again and again.
  uint mixed = (id & 2047) * 2654435761u;
  int at = (mixed ^ (mixed >> 15)) * 2246822519u >> 21;
  z[at] = SUM(at);
#elif defined(atomics)
  atomic_add(&z[0], a[id]);
  if (INPUTS > 1) atomic_add(&z[1], b[id]);
  if (INPUTS > 2) atomic_add(&z[2], c[id]);
#endif
}
