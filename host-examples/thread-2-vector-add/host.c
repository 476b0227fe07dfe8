/*
 * "Data Parallelization in FPGA": SIMD and compute units lose to copies of the kernel made by hand.
 * Written the vendor's way: it searches for the platform by name, and loads an image that aoc made beforehand for the
 * board de10_standard_sharedonly (see the Makefile). Each kernel in the image gets a queue and a share of the data.
 */
#include "../c/bench.h"

enum { ELEMENTS = 4194304, MAX_COPIES = 4, DMA_ALIGNMENT = 64 };
enum { X, Y, Z, BUFFERS };

typedef struct {
  cl_kernel kernel;
  cl_command_queue queue;
  cl_mem buffers[BUFFERS];
} Adder;

static cl_program load_image(Bench bench, const char *path) {
  size_t size;
  char *image = read_file(path, &size);
  cl_int status;
  cl_program program =
      clCreateProgramWithBinary(bench.context, 1, &bench.device, &size, (const unsigned char **)&image, NULL, &status);
  check(status, "clCreateProgramWithBinary");
  free(image);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  return program;
}

static Adder prepare(Bench bench, cl_kernel kernel, const float *data, size_t bytes) {
  Adder adder = {.kernel = kernel, .queue = create_queue(bench)};
  for (int i = X; i < BUFFERS; i++) {
    adder.buffers[i] = create_buffer(bench, CL_MEM_READ_WRITE, bytes);
    CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &adder.buffers[i]));
  }
  for (int i = X; i <= Y; i++) {
    CHECK(clEnqueueWriteBuffer(adder.queue, adder.buffers[i], CL_TRUE, 0, bytes, data, 0, NULL, NULL));
  }
  return adder;
}

static size_t count_wrong_sums(Adder adder, float *sums, size_t elements) {
  CHECK(clEnqueueReadBuffer(adder.queue, adder.buffers[Z], CL_TRUE, 0, elements * sizeof *sums, sums, 0, NULL, NULL));
  size_t wrong = 0;
  for (size_t i = 0; i < elements; i++) wrong += sums[i] != 2.0f * i;
  return wrong;
}

static void release(Adder adder) {
  for (int i = X; i < BUFFERS; i++) CHECK(clReleaseMemObject(adder.buffers[i]));
  CHECK(clReleaseCommandQueue(adder.queue));
  CHECK(clReleaseKernel(adder.kernel));
}

int main(int count, char **arguments) {
  Bench bench = open_bench("Intel(R) FPGA");
  cl_program program = load_image(bench, count > 1 ? arguments[1] : "vector_add.aocx");
  cl_kernel kernels[MAX_COPIES];
  cl_uint copies;
  CHECK(clCreateKernelsInProgram(program, MAX_COPIES, kernels, &copies));

  size_t elements = (ELEMENTS + copies - 1) / copies;
  float *data = aligned_alloc(DMA_ALIGNMENT, ELEMENTS * sizeof *data);
  for (size_t i = 0; i < elements; i++) data[i] = i;
  Adder adders[MAX_COPIES];
  for (cl_uint i = 0; i < copies; i++) adders[i] = prepare(bench, kernels[i], data, elements * sizeof *data);

  cl_event events[MAX_COPIES];
  for (cl_uint i = 0; i < copies; i++) {
    CHECK(clEnqueueNDRangeKernel(adders[i].queue, kernels[i], 1, NULL, &elements, NULL, 0, NULL, &events[i]));
  }
  double ns = span_ns(copies, events);

  size_t wrong = 0;
  for (cl_uint i = 0; i < copies; i++) {
    wrong += count_wrong_sums(adders[i], data, elements);
    release(adders[i]);
  }
  printf("%.0f ns, %zu wrong sums\n", ns, wrong);

  free(data);
  CHECK(clReleaseProgram(program));
  close_bench(bench);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
