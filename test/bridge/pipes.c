#define CL_TARGET_OPENCL_VERSION 200
#include <CL/opencl.h>
#include <assert.h>
#include <stdio.h>

static const char *source =
    "#define HOST __attribute__((intel_host_accessible, blocking))\n"
    "channel int offset __attribute__((io(\"offset\")));"
    "kernel void k(HOST read_only pipe int in, HOST write_only pipe int out) {"
    "  int x, added = read_channel_intel(offset);"
    "  for (int i = 0; i < 200; i++) { read_pipe(in, &x); x += added; write_pipe(out, &x); }"
    "}";

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  assert(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  cl_mem in = clCreatePipe(context, CL_MEM_HOST_WRITE_ONLY, sizeof(int), 8, NULL, NULL);
  cl_mem out = clCreatePipe(context, CL_MEM_HOST_READ_ONLY, sizeof(int), 256, NULL, NULL);
  assert(clSetKernelArg(kernel, 0, sizeof in, &in) == CL_SUCCESS);
  assert(clSetKernelArg(kernel, 1, sizeof out, &out) == CL_SUCCESS);

  int written = 0, read = 0, packet;
  while ((status = clWritePipeIntelFPGA(in, &written)) == CL_SUCCESS) written++;
  assert(written == 8 && status == CL_PIPE_FULL && clReadPipeIntelFPGA(out, &packet) == CL_PIPE_EMPTY);
  size_t one = 1, bytes, unmapped;
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
  while (written < 200) {
    int *room = clMapHostPipeIntelFPGA(in, 0, (200 - written) * sizeof(int), &bytes, &status);
    assert(status == (room ? CL_SUCCESS : CL_OUT_OF_RESOURCES));
    for (size_t i = 0; i < bytes / sizeof(int); i++) {
      room[i] = written++;
      assert(clUnmapHostPipeIntelFPGA(in, room, sizeof(int), &unmapped) == CL_SUCCESS && unmapped == sizeof(int));
    }
  }
  while (read < 100) {
    if (clReadPipeIntelFPGA(out, &packet) == CL_SUCCESS) assert(packet == 7 + read++);
  }
  assert(clFinish(queue) == CL_SUCCESS);
  int *rest = clMapHostPipeIntelFPGA(out, 0, 0, &bytes, &status);
  for (size_t i = 0; i < bytes / sizeof(int); i++) assert(rest[i] == 7 + read++);
  assert(clUnmapHostPipeIntelFPGA(out, rest, bytes + 4, NULL) == CL_INVALID_VALUE);
  assert(clUnmapHostPipeIntelFPGA(out, rest, bytes, NULL) == CL_SUCCESS);
  printf("%d packets\n", read);
}
