"""Reads {platform, source, cases, runs} as JSON, and prints each case's launch times in ms and its output's sum."""

import json
import sys
import time

import numpy
import pyopencl as cl

job = json.load(sys.stdin)
platform = next(each for each in cl.get_platforms() if each.name == job["platform"])
context = cl.Context(platform.get_devices()[:1])
queue = cl.CommandQueue(context)
build_started = time.perf_counter()
program = cl.Program(context, job["source"]).build()


def host_array(argument):
    if "output" in argument:
        return numpy.zeros(argument["output"], argument["type"])
    hashed = numpy.arange(argument["input"], dtype=numpy.uint32) * numpy.uint32(2654435761)
    return (hashed >> 22).astype(numpy.float32) / 1024


def measure(case):
    kernel = cl.Kernel(program, case["name"])
    buffers = []
    for index, argument in enumerate(case["arguments"]):
        if isinstance(argument, int):
            kernel.set_arg(index, numpy.int32(argument))
            continue
        array = host_array(argument)
        buffers.append(cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array))
        kernel.set_arg(index, buffers[-1])
    result = {"times": []}
    for run in range(job["runs"]):
        started = time.perf_counter()
        cl.enqueue_nd_range_kernel(queue, kernel, case["global"], case["local"]).wait()
        result["times"].append((time.perf_counter() - started) * 1000)
        if run == 0:
            result["sinceBuildMs"] = (time.perf_counter() - build_started) * 1000
            cl.enqueue_copy(queue, array, buffers[-1])
            result["sum"] = float(array.sum(dtype=numpy.float64))
    return result


json.dump([measure(case) for case in job["cases"]], sys.stdout)
