// The vendor's SDK has the C++ bindings of OpenCL 1.2 under this name, and distributions have only their successor.
// This sets the successor up to take programs that were written for the old ones.
#pragma once
#pragma GCC system_header

#if __has_include_next(<CL/cl.hpp>) && !__has_include(<CL/opencl.hpp>)
#include_next <CL/cl.hpp>
#else

#include <CL/opencl.h>

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 100
#endif
#define CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY
#define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#if defined(__CL_ENABLE_EXCEPTIONS) && !defined(CL_HPP_ENABLE_EXCEPTIONS)
#define CL_HPP_ENABLE_EXCEPTIONS
#endif

#if __has_include(<CL/opencl.hpp>)
#include <CL/opencl.hpp>
#elif __has_include(<CL/cl2.hpp>)
#include <CL/cl2.hpp>
#else
#error "CL/cl.hpp needs the Khronos C++ bindings (the package opencl-clhpp-headers on Debian and Ubuntu)"
#endif

#define VECTOR_CLASS std::vector

namespace cl {
typedef std::string STRING_CLASS;
using compatibility::make_kernel;
using compatibility::size_t;
}  // namespace cl

#endif
