// Source: https://community.intel.com/t5/Intel-Quartus-Prime-Software/How-to-determine-the-critical-path-determining-Fmax-in-aoc-17-1/m-p/630146/highlight/true
// Gist: What limits an NDRange kernel's clock on Arria 10
// Right: Double-pumped RAM limits it to 200 to 260 MHz; 350 or more is likely without [a replier's opinion; no
//   kernel was posted]
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void smooth(global const int *restrict in, global int *restrict out) {
  local int __attribute__((PUMP)) row[256];
  int l = get_local_id(0);
  row[l] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = row[(3 * l) & 255] + row[(5 * l) & 255] + row[(7 * l) & 255];
}
