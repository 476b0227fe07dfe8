// Source: https://www.intel.com/content/www/us/en/docs/programmable/683521/22-4/relaxing-loop-carried-dependency.html
// Gist: A float product, then 8 partial products in a shift register
// Right: II 6; the shift register relaxes it [the guide; board not stated]
kernel void single(global const float *restrict v, global float *restrict out) {
  float all = 1;
  for (uint k = 0; k < 128; k++) all *= v[k];
  *out = all;
}
kernel void rotated(global const float *restrict v, global float *restrict out) {
  float part[8], all = 1;
  for (uint s = 0; s < 8; s++) part[s] = 1; // no pragma, as in the guide
  for (uint k = 0; k < 128; k++) {
    float next = part[7] * v[k];
#pragma unroll
    for (uint s = 7; s > 0; s--) part[s] = part[s - 1];
    part[0] = next;
  }
#pragma unroll
  for (uint s = 0; s < 8; s++) all *= part[s];
  *out = all;
}
