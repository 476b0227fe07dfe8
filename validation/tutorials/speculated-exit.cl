kernel void climb(global int *restrict found, float limit) {
  int step = 1;
#ifdef S
#pragma speculated_iterations S
#endif
  while (log10((float)step) < limit) step++;
  *found = step;
}
