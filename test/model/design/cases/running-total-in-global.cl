// Source: https://www.intel.com/content/www/us/en/docs/programmable/683521/22-4/loops-in-a-single-work-item-kernel-opencl.html
// Gist: A running total through a restrict global array
// Right: II 1 [the guide]
kernel void running(uint n, global uint *restrict step, global uint *restrict total, global uint *restrict last) {
  for (uint k = 1; k < n; k++) total[k] = total[k - 1] + step[k];
  *last = total[n - 1];
}
