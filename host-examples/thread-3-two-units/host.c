/*
 * "Slowdown when increasing the number of compute units": two units are about 30% slower than one.
 * For the board pcie385n_d5. The thread's kernel was not posted, so these are stand-ins.
 */
#include "../c/bench.h"

#define FOLDER EXAMPLES "/thread-3-two-units/"

enum { ELEMENTS = 1048576, GROUP_SIZE = 128, ROUNDS = 4096, STAND_IN_GROUP_SIZE = 1024 };

static void time_scale(Bench bench, int units, int width) {
  char options[64];
  snprintf(options, sizeof options, "-DUNITS=%d -DWIDTH=%d", units, width);
  cl_kernel kernel = build_kernel(bench, FOLDER "stand-in.cl", options, "scale");
  cl_float one = 1.0f, weight = 0.5f;
  cl_mem data = create_buffer(bench, CL_MEM_READ_WRITE, ELEMENTS * sizeof one);
  CHECK(clEnqueueFillBuffer(bench.queue, data, &one, sizeof one, 0, ELEMENTS * sizeof one, 0, NULL, NULL));
  CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
  CHECK(clSetKernelArg(kernel, 1, sizeof weight, &weight));

  printf("%s: %.0f ns\n", options, (double)time_launch(bench, kernel, ELEMENTS / width, STAND_IN_GROUP_SIZE));

  CHECK(clReleaseMemObject(data));
  CHECK(clReleaseKernel(kernel));
}

/* The first unit takes four groups before the second gets one, so eight take as long as four. */
static void time_groups(Bench bench, size_t groups) {
  cl_kernel kernel = build_kernel(bench, FOLDER "dispatch.cl", "", "scramble");
  cl_mem out = create_buffer(bench, CL_MEM_WRITE_ONLY, groups * GROUP_SIZE * sizeof(cl_uint));
  cl_int rounds = ROUNDS;
  CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
  CHECK(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));

  printf("%zu groups: %.0f ns\n", groups, (double)time_launch(bench, kernel, groups * GROUP_SIZE, GROUP_SIZE));

  CHECK(clReleaseMemObject(out));
  CHECK(clReleaseKernel(kernel));
}

int main(void) {
  Bench bench = open_bench("");
  cl_uint units;
  CHECK(clGetDeviceInfo(bench.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
  printf("CL_DEVICE_MAX_COMPUTE_UNITS: %u\n", units);
  time_scale(bench, 1, 16);
  time_scale(bench, 2, 16);
  time_groups(bench, 4);
  time_groups(bench, 8);
  close_bench(bench);
  return 0;
}
