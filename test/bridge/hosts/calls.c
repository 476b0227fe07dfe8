#include "support.h"

SCENARIO(passes_each_kind_of_kernel_argument) {
  int values[4] = {1, 2, 3, 4};
  cl_mem buffer = buffer_of(sizeof values, values), none = NULL;
  cl_kernel kernel = kernel_named("reverse");
  cl_int4 bias = {{0, 0, 0, 10}};
  size_t size = 4;
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clSetKernelArg(kernel, 1, sizeof values, NULL));
  OK(clSetKernelArg(kernel, 2, sizeof bias, &bias));
  OK(clSetKernelArg(kernel, 3, sizeof none, NULL));
  OK(clSetKernelArg(kernel, 3, sizeof none, &none));
  EXPECT(clSetKernelArg(kernel, 2, sizeof(int), &bias), CL_INVALID_ARG_SIZE);
  EXPECT(clSetKernelArg(kernel, 0, sizeof queue, &queue), CL_INVALID_MEM_OBJECT);
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  for (int i = 0; i < 4; i++) EXPECT(values[i], 14 - i);
}

SCENARIO(answers_queries_with_the_hosts_own_handles) {
  cl_context_properties properties[3] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0}, answered[3];
  cl_context other = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  OK(clGetContextInfo(other, CL_CONTEXT_PROPERTIES, sizeof answered, answered, NULL));
  EXPECT(memcmp(answered, properties, sizeof answered), 0);
  void *handle;
  size_t size;
  OK(clGetContextInfo(other, CL_CONTEXT_DEVICES, sizeof handle, &handle, &size));
  EXPECT(handle, device);
  EXPECT(size, sizeof handle);
  OK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof handle, &handle, NULL));
  EXPECT(handle, platform);
  OK(clGetEventInfo(user_event(), CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL));
  EXPECT(handle, NULL);
}

SCENARIO(leaves_the_output_of_a_failed_query_alone) {
  size_t sizes[3] = {0, 17, 52};
  EXPECT(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(size_t), sizes, NULL), CL_INVALID_VALUE);
  EXPECT(sizes[0] == 0 && sizes[1] == 17 && sizes[2] == 52, 1);
}

SCENARIO(loads_the_binary_that_it_was_given) {
  cl_program program;
  OK(clGetKernelInfo(kernel_named("twice"), CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
  size_t size;
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  unsigned char *binary = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  cl_int binary_status = 1, status;
  program =
      clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, &binary_status, &status);
  free(binary);
  OK(status);
  OK(binary_status);
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  cl_kernel kernels[4];
  cl_uint count;
  EXPECT(clCreateKernelsInProgram(program, 3, kernels, NULL), CL_INVALID_VALUE);
  OK(clCreateKernelsInProgram(program, 4, kernels, &count));
  EXPECT(count, 4);
  for (int i = 0; i < 4; i++) OK(clReleaseKernel(kernels[i]));
}

SCENARIO(refuses_released_handles_however_many_there_have_been) {
  cl_event kept = user_event();
  for (int i = 0; i < 10000; i++) {
    cl_event released = user_event();
    OK(clSetUserEventStatus(released, CL_COMPLETE));
    OK(clReleaseEvent(released));
    cl_event next = user_event();
    if (i % 50 == 0) EXPECT(clRetainEvent(released), CL_INVALID_EVENT);
    OK(clReleaseEvent(next));
  }
  EXPECT(status_of(kept), CL_SUBMITTED);
}

SCENARIO(refuses_lists_that_disagree_with_their_counts) {
  cl_event event = user_event();
  EXPECT(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT(clEnqueueMarkerWithWaitList(queue, 0, &event, NULL), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT(clWaitForEvents(0, NULL), CL_INVALID_VALUE);
}

SCENARIO(takes_a_wait_list_too_long_to_attach) {
  cl_event events[100];
  for (int i = 0; i < 100; i++) OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[i]));
  OK(clWaitForEvents(100, events));
  EXPECT(status_of(events[99]), CL_COMPLETE);
}

SCENARIO(fails_calls_of_later_versions_cleanly) {
  cl_int status;
  cl_ulong time;
  EXPECT(clSVMAlloc(context, 0, 64, 0), NULL);
  EXPECT(clCreateProgramWithIL(context, "", 1, &status), NULL);
  EXPECT(status, CL_INVALID_OPERATION);
  EXPECT(clGetHostTimer(device, &time), CL_INVALID_OPERATION);
  EXPECT(clSetContextDestructorCallback(context, NULL, NULL), CL_INVALID_OPERATION);
  EXPECT(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchThing"), NULL);

  cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, answered;
  cl_command_queue modern = clCreateCommandQueueWithProperties(context, device, properties, &status);
  OK(clGetCommandQueueInfo(modern, CL_QUEUE_PROPERTIES, sizeof answered, &answered, NULL));
  EXPECT(answered, CL_QUEUE_PROFILING_ENABLE);
}

SCENARIO(prints_from_a_kernel) {
  cl_kernel kernel = kernel_named("greet");
  int number = 42;
  OK(clSetKernelArg(kernel, 0, sizeof number, &number));
  OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
  printf("before, ");
  OK(clFinish(queue));
  puts("after");
}

SCENARIO(prints_its_stamps) {
  cl_event event = launch_twice(buffer_of(4096, (int[1024]){0}), 1024, NULL);
  OK(clWaitForEvents(1, &event));
  cl_ulong start, end;
  OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  printf("%llu %llu\n", (unsigned long long)start, (unsigned long long)end);
}

SCENARIO(ignores_a_failure) {
  clEnqueueReadBuffer(queue, buffer_of(16, NULL), CL_TRUE, 0, 32, (char[32]){0}, 0, NULL, NULL); /* too long */
}

SCENARIO(runs_off_its_buffer) {
  cl_event event = launch_twice(buffer_of(16, (int[4]){0}), 5, NULL);
  EXPECT(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

SCENARIO(polls_a_kernel_that_runs_off_its_buffer) {
  cl_event event = launch_twice(buffer_of(16, (int[4]){0}), 5, NULL);
  while (status_of(event) > CL_COMPLETE) continue;
  EXPECT(status_of(event) < 0, 1);
}

SCENARIO(sets_the_compiler_mode_itself) {
  setenv("CL_CONTEXT_COMPILER_MODE_INTELFPGA", "0", 1);
  const char *source = "kernel void nothing(void) {}";
  cl_program program =
      clCreateProgramWithSource(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), 1, &source, NULL, NULL);
  EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_COMPILER_NOT_AVAILABLE);
}
