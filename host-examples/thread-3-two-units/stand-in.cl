// The thread's kernel was not posted. These stand in for it: build with -DUNITS=N and -DWIDTH=4, 8 or 16.

#ifndef UNITS
#define UNITS 2
#endif
#ifndef WIDTH
#define WIDTH 16
#endif

#define JOIN(type, width) type##width
#define VECTOR(type, width) JOIN(type, width)
typedef VECTOR(float, WIDTH) vector;

// Memory-bound, and vectorised by hand. The groups are chosen to show what the thread's answer describes: two units
// stream 256 KiB apart, which is in the same DRAM bank and another row.
__attribute__((num_compute_units(UNITS)))
__attribute__((reqd_work_group_size(1024, 1, 1)))
__kernel void scale(__global vector *restrict data, float weight) {
  int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  data[i] *= weight;
}
