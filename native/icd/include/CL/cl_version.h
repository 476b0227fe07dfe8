/*
 * Every Khronos header starts by including this one. A host written for the vendor's SDK chooses no OpenCL version,
 * uses calls that were deprecated later, and may expect the vendor's constants without asking for them.
 */
#pragma GCC system_header
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#endif
#include_next <CL/cl_version.h>
#include <CL/fpgacl_constants.h>
