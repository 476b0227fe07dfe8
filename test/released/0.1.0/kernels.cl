#pragma OPENCL EXTENSION cl_intel_channels : enable

channel float values __attribute__((depth(8)));

kernel void source(global const float *restrict in, int n) {
  for (int i = 0; i < n; i++) write_channel_intel(values, in[i]);
}

kernel void sink(global float *restrict out, int n) {
  float level = 1;
  for (int i = 0; i < n; i++) level = level / 3 + read_channel_intel(values);
  *out = level;
}

__attribute__((reqd_work_group_size(4, 1, 1))) __attribute__((num_compute_units(2)))
kernel void reverse(global int *data) {
  local int tile[4];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[3 - get_local_id(0)];
}
