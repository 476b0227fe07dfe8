#define SHIFT(a, length, by) _Pragma("unroll") for (int k = 0; k < (length) - (by); k++) a[k] = a[k + (by)]

kernel void long_line(global const float *restrict in, global float *restrict out, int n) {
  float line[20001];
  for (int k = 0; k < 20001; k++) line[k] = 0;
  for (int i = 0; i < n; i++) {
    SHIFT(line, 20001, 1);
    line[20000] = in[i];
    out[i] = line[0] + line[10000] + line[20000];
  }
}

#define FEEDBACK(name, delay) kernel void name(global const double *restrict in, global double *restrict out, int n) { \
  double line[1000] = {0}; \
  for (int i = 0; i < n; i++) { \
    line[999] = line[999 - delay] + in[i]; \
    SHIFT(line, 1000, 1); \
    out[i] = line[0]; \
  } \
}
FEEDBACK(far_feedback, 500)
FEEDBACK(near_feedback, 2)

kernel void short_feedback(global const double *restrict in, global double *restrict out, int n) {
  double line[10] = {0};
  for (int i = 0; i < n; i++) {
    line[9] = line[7] + in[i];
    SHIFT(line, 10, 1);
    out[i] = line[0];
  }
}

// Two delays share one array. What the second writes is overwritten before it can reach the first one's read.
kernel void two_stages(global const double *restrict in, global double *restrict out, int n) {
  double line[1000] = {0};
  for (int i = 0; i < n; i++) {
    line[997] = in[i];
    line[999] = line[996] / in[i];
    out[i] = line[998] + line[0];
    SHIFT(line, 1000, 1);
  }
}
