#define IN(type) global const type *restrict
#define OUT(type) global type *restrict

kernel void shared_tile(IN(float) x, OUT(float) y, int rows) {
  float tile[256];
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < 256; c++) tile[c] = x[256 * r + c];
    for (int c = 0; c < 256; c++) y[256 * r + c] = tile[255 - c];
  }
}

kernel void own_tile(IN(float) x, OUT(float) y, int rows) {
  for (int r = 0; r < rows; r++) {
    __attribute__((private_copies(2))) float tile[256];
    for (int c = 0; c < 256; c++) tile[c] = x[256 * r + c];
    for (int c = 0; c < 256; c++) y[256 * r + c] = tile[255 - c];
  }
}

#define ROW_PRODUCTS(name, pragma, count) \
  kernel void name(IN(float) x, OUT(float) y, int n) { \
    for (int r = 0; r < n; r++) { \
      float all = 1; \
      _Pragma(pragma) for (int c = 0; c < count; c++) all *= x[r * n + c]; \
      y[r] = all; \
    } \
  }
ROW_PRODUCTS(products, "max_interleaving 0", n)
ROW_PRODUCTS(ragged_products, "max_interleaving 0", r)
ROW_PRODUCTS(ordered_products, "max_interleaving 1", r)

kernel void late_exit(IN(int) x, OUT(int) y, int n) {
  for (int r = 0; x[r] != 0; r++)
    for (int c = 0; c < n; c++) y[r * n + c] = r;
}

kernel void column(OUT(float) x, int n, int pitch) {
  for (int i = 0; i < n; i++) x[i * pitch] *= 3;
}

#define SPELT(name, index) \
  __attribute__((num_simd_work_items(16), reqd_work_group_size(256, 1, 1))) \
  kernel void name(IN(float) x, OUT(float) y) { \
    int group = get_group_id(0), item = get_local_id(0); \
    y[index] = x[index]; \
  }
SPELT(plus, group * 256 + item)
SPELT(fused, mad24(group, 256, item))
SPELT(ored, group << 8 | item)

kernel void one_line(IN(int) x, OUT(int) y, int n) {
  for (int i = 0; i < n; i++) y[i] = 1; _Pragma("unroll 4") for (int i = 0; i < n; i++) y[n + i] = x[i];
}

kernel void in_mlabs(IN(int) x, OUT(int) y, int n) {
  __attribute__((memory("MLAB"))) int table[32];
  for (int i = 0; i < n; i++) table[i & 31] = x[i];
  *y = table[n & 31];
}

kernel void promised_count(IN(uint) x, OUT(int) y, int n) {
  int count[256] = {0};
#pragma ii 1
  for (int i = 0; i < n; i++) count[x[i] & 255]++;
  *y = count[n & 255];
}
