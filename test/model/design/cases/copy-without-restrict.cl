// Source: https://github.com/oneapi-src/oneAPI-samples/tree/2021.3.0/DirectProgramming/DPC++FPGA/Tutorials/Features/kernel_args_restrict
// Gist: A copy of 5,000,000 ints with and without restrict
// Right: Report II about 187; 2.36 s without restrict and 24.8 ms with it (from the printed MB/s) [tool output and
//   measurement]
kernel void loose(global const int *from, global int *to, int n) { for (int i = 0; i < n; i++) to[i] = from[i]; }
kernel void strict(global const int *restrict from, global int *restrict to, int n) { for (int i = 0; i < n; i++) to[i] = from[i]; }
