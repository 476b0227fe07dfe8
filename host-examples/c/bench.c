#include "bench.h"

#include <string.h>

enum { MAX_PLATFORMS = 16 };

void check(cl_int status, const char *what) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with %d\n", what, status);
  exit(EXIT_FAILURE);
}

static cl_platform_id find_platform(const char *wanted) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count;
  CHECK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
    char name[256];
    CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (strstr(name, wanted)) return platforms[i];
  }
  fprintf(stderr, "There is no OpenCL platform with \"%s\" in its name\n", wanted);
  exit(EXIT_FAILURE);
}

Bench open_bench(const char *platform_name) {
  Bench bench = {0};
  cl_int status;
  CHECK(clGetDeviceIDs(find_platform(platform_name), CL_DEVICE_TYPE_ALL, 1, &bench.device, NULL));
  bench.context = clCreateContext(NULL, 1, &bench.device, NULL, NULL, &status);
  check(status, "clCreateContext");
  bench.queue = create_queue(bench);
  return bench;
}

void close_bench(Bench bench) {
  CHECK(clReleaseCommandQueue(bench.queue));
  CHECK(clReleaseContext(bench.context));
}

cl_command_queue create_queue(Bench bench) {
  cl_int status;
  cl_command_queue queue = clCreateCommandQueue(bench.context, bench.device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

cl_mem create_buffer(Bench bench, cl_mem_flags flags, size_t bytes) {
  cl_int status;
  cl_mem buffer = clCreateBuffer(bench.context, flags, bytes, NULL, &status);
  check(status, "clCreateBuffer");
  return buffer;
}

char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  fseek(file, 0, SEEK_END);
  size_t length = (size_t)ftell(file);
  rewind(file);
  char *contents = calloc(length + 1, 1);
  *size = fread(contents, 1, length, file);
  fclose(file);
  return contents;
}

cl_kernel build_kernel(Bench bench, const char *path, const char *options, const char *name) {
  cl_int status;
  size_t size;
  char *source = read_file(path, &size);
  cl_program program = clCreateProgramWithSource(bench.context, 1, (const char **)&source, &size, &status);
  check(status, "clCreateProgramWithSource");
  free(source);

  status = clBuildProgram(program, 1, &bench.device, options, NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    static char log[65536];
    CHECK(clGetProgramBuildInfo(program, bench.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    fprintf(stderr, "%s\n", log);
  }
  check(status, "clBuildProgram");

  cl_kernel kernel = clCreateKernel(program, name, &status);
  check(status, "clCreateKernel");
  CHECK(clReleaseProgram(program));
  return kernel;
}

cl_ulong span_ns(cl_uint count, const cl_event *events) {
  cl_ulong earliest = CL_ULONG_MAX, latest = 0;
  CHECK(clWaitForEvents(count, events));
  for (cl_uint i = 0; i < count; i++) {
    cl_ulong start, end;
    CHECK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CHECK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    CHECK(clReleaseEvent(events[i]));
    if (start < earliest) earliest = start;
    if (end > latest) latest = end;
  }
  return latest - earliest;
}

cl_ulong time_launch(Bench bench, cl_kernel kernel, size_t global, size_t local) {
  cl_event event;
  CHECK(clEnqueueNDRangeKernel(bench.queue, kernel, 1, NULL, &global, &local, 0, NULL, &event));
  return span_ns(1, &event);
}
