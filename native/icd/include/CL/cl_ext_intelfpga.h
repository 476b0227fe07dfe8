/* The vendor's extensions. docs/porting.md says what each function does here. */
#ifndef FPGACL_CL_EXT_INTELFPGA_H
#define FPGACL_CL_EXT_INTELFPGA_H

#include <CL/cl.h>
#include <CL/fpgacl_constants.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef cl_ulong CL_EXCEPTION_TYPE_INTEL;

/* Declares a function, and the type NAME_fn for the pointer that clGetExtensionFunctionAddress gives. */
#define FPGACL_EXTENSION(result, name, ...) \
  extern result name(__VA_ARGS__);          \
  typedef result (*name##_fn)(__VA_ARGS__)

FPGACL_EXTENSION(cl_int, clReadPipeIntelFPGA, cl_mem pipe, void *packet);
FPGACL_EXTENSION(cl_int, clWritePipeIntelFPGA, cl_mem pipe, void *packet);
FPGACL_EXTENSION(void *, clMapHostPipeIntelFPGA, cl_mem pipe, cl_map_flags flags, size_t wanted, size_t *mapped,
                 cl_int *status);
FPGACL_EXTENSION(cl_int, clUnmapHostPipeIntelFPGA, cl_mem pipe, void *packets, size_t wanted, size_t *unmapped);

FPGACL_EXTENSION(cl_int, clGetProfileInfoIntelFPGA, cl_event launch);
FPGACL_EXTENSION(cl_int, clGetProfileDataDeviceIntelFPGA, cl_device_id device, cl_program program, cl_bool enqueued,
                 cl_bool autorun, cl_bool clear, size_t size, void *value, size_t *needed, cl_int *status);

FPGACL_EXTENSION(void, clTrackLiveObjectsIntelFPGA, cl_platform_id platform);
FPGACL_EXTENSION(void, clReportLiveObjectsIntelFPGA, cl_platform_id platform,
                 void (*report)(void *user_data, void *object, const char *type, cl_uint references), void *user_data);

FPGACL_EXTENSION(cl_program, clCreateProgramWithBinaryAndProgramDeviceIntelFPGA, cl_context context, cl_uint count,
                 const cl_device_id *devices, const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                 cl_int *status);
FPGACL_EXTENSION(cl_int, clSetDeviceExceptionCallbackIntelFPGA, cl_uint count, const cl_device_id *devices,
                 CL_EXCEPTION_TYPE_INTEL mask,
                 void (*notify)(CL_EXCEPTION_TYPE_INTEL type, const void *details, size_t size, void *user_data),
                 void *user_data);
FPGACL_EXTENSION(void *, clGetBoardExtensionFunctionAddressIntelFPGA, const char *name, cl_device_id device);
FPGACL_EXTENSION(cl_int, clReconfigurePLLIntelFPGA, cl_device_id device, const char *settings);
FPGACL_EXTENSION(cl_int, clResetKernelsIntelFPGA, cl_context context, cl_uint count, const cl_device_id *devices);
FPGACL_EXTENSION(void, clSetBoardLibraryIntelFPGA, char *library);

#undef FPGACL_EXTENSION

#define clGetProfileInfoAltera clGetProfileInfoIntelFPGA
#define clTrackLiveObjectsAltera clTrackLiveObjectsIntelFPGA
#define clReportLiveObjectsAltera clReportLiveObjectsIntelFPGA

#ifdef __cplusplus
}
#endif

#endif
