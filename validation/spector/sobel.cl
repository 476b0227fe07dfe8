// Sobel edges of a 1920 x 1080 image. A group keeps its tile in local memory and reads the rim from global memory.
// Each work-item slides a 3 x 3 window over SPAN pixels of one row.

#define WIDTH 1920
#define HEIGHT 1080
#define TILE_WIDTH (TILE_X * SPAN)

// The pixel at (dx, dy) from the window's centre, which is `step` pixels into the work-item's span.
#define AT_EDGE(position, delta, size) (delta != 0 && position == (delta < 0 ? 0 : size - 1))
#define PIXEL(step, dx, dy)                                                      \
  (AT_EDGE(column + step, dx, WIDTH) || AT_EDGE(row, dy, HEIGHT) ? 0             \
   : AT_EDGE(x + step, dx, TILE_WIDTH) || AT_EDGE(y, dy, TILE_Y)                 \
       ? image[(row + dy) * WIDTH + column + step + dx]                          \
       : tile[y + dy][x + step + dx])
#define COLUMN(step, dx) (uint3)(PIXEL(step, dx, -1), PIXEL(step, dx, 0), PIXEL(step, dx, 1))

int3 luma(uint3 pixels) {
  uint3 weighted = 66 * (pixels >> 16 & 255) + 129 * (pixels >> 8 & 255) + 25 * (pixels & 255);
  return as_int3(((weighted + 128) >> 8) + 16);
}

__attribute__((reqd_work_group_size(TILE_X, TILE_Y, 1)))
__attribute__((num_simd_work_items(SIMD)))
__attribute__((num_compute_units(UNITS)))
kernel void sobel(global const uint *restrict image, global uint *restrict edges) {
  local uint tile[TILE_Y][TILE_WIDTH];
  int column = get_global_id(0) * SPAN, row = get_global_id(1);
  int x = get_local_id(0) * SPAN, y = get_local_id(1);
#pragma unroll
  for (int step = 0; step < SPAN; step++) tile[y][x + step] = image[row * WIDTH + column + step];
  barrier(CLK_LOCAL_MEM_FENCE);

  uint3 west = COLUMN(0, -1), centre = COLUMN(0, 0), east = COLUMN(0, 1);
  for (int step = 0; step < SPAN; step++) {
    int3 across = luma(east) - luma(west), along = luma(west) + 2 * luma(centre) + luma(east);
    edges[row * WIDTH + column + step] = abs(across.x + 2 * across.y + across.z) + abs(along.z - along.x) > 32;
    if (step + 1 < SPAN) {
      west = centre;
      centre = east;
      east = COLUMN(step + 1, 1);
    }
  }
}
