// Source: https://www.intel.com/content/www/us/en/docs/programmable/683176/18-1/nested-loops-opencl-architectural-viewer.html
// Gist: Row totals kept in a private array
// Right: Inner II 1; outer II at least 1 [the guide]
kernel void rows(global int *grid, global int *out, int width, int height) {
  int total[1024];
  for (int r = 0; r < height; r++)
    for (int c = 0; c < width; c++) total[r] += grid[r * width + c];
  for (int r = 0; r < height; r++) out[r] = total[r];
}
