// Source: https://github.com/oneapi-src/oneAPI-samples/tree/2021.3.0/DirectProgramming/DPC++FPGA/Tutorials/Features/speculated_iterations
// Gist: A loop that ends on a log10, at speculated_iterations 0, 10 and 27
// Right: II 27, 3 and 1; 8,565, 952 and 317 ms for 10^8 iterations [tool output and measurement]
kernel void climb(global int *restrict found, float limit) {
  int step = 1;
#ifdef S
#pragma speculated_iterations S
#endif
  while (log10((float)step) < limit) step++;
  *found = step;
}
