// Source: https://www.intel.com/content/www/us/en/docs/programmable/683846/22-2/single-cycle-floating-point-accumulator.html
// Gist: Forms of the one-cycle float accumulator on Arria 10
// Right: It adds or subtracts; a conditional increment and a dot product count too [the Programming Guide;
//   subtraction is in its prose, not in an example]
kernel void gated(global float *out, int n) {
  float total = 0;
  for (int k = 0; k < n; k++) total += k < 40 ? 3 : 0;
  *out = total;
}
kernel void falling(global const float *restrict v, global float *restrict out, int n) {
  float total = 0;
  for (int k = 0; k < n; k++) total -= v[k];
  *out = total;
}
kernel void paired(global const float4 *restrict v, global float *restrict out, int n) {
  float total = 0;
  for (int k = 0; k < n; k++) { float4 e = v[k]; total += (e.x * e.z + e.y * e.w); }
  *out = total;
}
