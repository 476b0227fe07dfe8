import { CLError } from '../../runtime/error.js';
import {
  boolean,
  callback,
  flags,
  handle,
  handles,
  ignored,
  int,
  type Parameter,
  pointer,
  range,
  roomForBytes,
  roomForItems,
  size,
  text,
  triple,
  uint,
  value,
} from './parameters.js';

/**
 * How a call hands over its result:
 * - `status`: it returns a status.
 * - `event`: it returns a status, and has one more argument, for its event.
 * - `object`: it returns a handle or pointer, and has one more argument, for its status.
 * - `address`: it returns a pointer, and no status.
 */
export type ResultKind = 'status' | 'event' | 'object' | 'address';

/** The symbol version in libOpenCL.so. Extensions, and calls that exist only on Windows, have none. */
type Version = '1.0' | '1.1' | '1.2' | '2.0' | '2.1' | '2.2' | '3.0' | undefined;

export interface Call<Values extends unknown[] = unknown[], Result extends ResultKind = ResultKind> {
  readonly version: Version;
  readonly result: Result;
  readonly parameters: { readonly [Index in keyof Values]: Parameter<Values[Index]> };
}

/** A call that always fails, for want of `feature`. */
export interface RefusedCall extends Call {
  readonly feature: string;
}

export function refusalOf({ feature }: RefusedCall): CLError {
  return new CLError('CL_INVALID_OPERATION', `the boards have no support for ${feature}`);
}

function giving<Result extends ResultKind>(result: Result) {
  return <Values extends unknown[]>(
    version: Version,
    ...parameters: { [Index in keyof Values]: Parameter<Values[Index]> }
  ): Call<Values, Result> => ({ version, result, parameters });
}

const status = giving('status');
const enqueue = giving('event');
const create = giving('object');
const lookUp = giving('address');

function lacking(feature: string) {
  /** For a call that has a status argument, that is the last of `count`. */
  return (version: Version, result: Exclude<ResultKind, 'event'> = 'status', count = 0): RefusedCall => {
    const parameters = result === 'object' ? [ignored(count - 1)] : [];
    return { version, result, parameters, feature };
  };
}

const graphics = lacking('sharing with OpenGL, EGL or Direct3D');
const later = lacking('OpenCL 2.0 or later');
const fission = lacking('cl_ext_device_fission');
const counters = lacking("the profiler's hardware counters. fpgacl run --report shows where a kernel's time goes");
const tracking = lacking('tracking live objects. The leaked-object finding lists them');
const hardware = lacking("controlling a board's hardware");
const windowsOnly = graphics(undefined);

const platform = handle<'platform'>();
const device = handle<'device'>();
const context = handle<'context'>();
const queue = handle<'queue'>();
const buffer = handle<'buffer'>();
const program = handle<'program'>();
const kernel = handle<'kernel'>();
const event = handle<'event'>();
const devices = handles<'device'>('device list', 'CL_INVALID_VALUE');
const buffers = handles<'buffer'>('list of memory objects', 'CL_INVALID_VALUE');
const programs = handles<'program'>('list of programs', 'CL_INVALID_VALUE');
const events = handles<'event'>('event list', 'CL_INVALID_VALUE');
const waitList = handles<'event'>('wait list', 'CL_INVALID_EVENT_WAIT_LIST');

const query = [uint, roomForBytes] as const;
const transfer = [queue, buffer, boolean, size, size, pointer, waitList] as const;
const rectangle = [triple, triple, triple, size, size, size, size] as const;

/** The vendor's functions, which hosts look up by name. */
export const EXTENSIONS = {
  clCreateProgramWithBinaryAndProgramDeviceIntelFPGA: create(undefined, context, devices, pointer, pointer, pointer),
  clCreateBufferWithPropertiesINTEL: create(undefined, context, pointer, flags, size, pointer),
  clSetDeviceExceptionCallbackIntelFPGA: status(undefined, devices),
  clGetBoardExtensionFunctionAddressIntelFPGA: lookUp(undefined),
  clReadPipeIntelFPGA: status(undefined, buffer, pointer),
  clWritePipeIntelFPGA: status(undefined, buffer, pointer),
  clMapHostPipeIntelFPGA: lookUp(undefined, buffer, flags, size, pointer, pointer),
  clUnmapHostPipeIntelFPGA: status(undefined, buffer, pointer, size, pointer),
  clGetProfileInfoIntelFPGA: counters(undefined),
  clGetProfileDataDeviceIntelFPGA: status(undefined, ignored(8), pointer),
  clTrackLiveObjectsIntelFPGA: tracking(undefined),
  clReportLiveObjectsIntelFPGA: tracking(undefined),
  clReconfigurePLLIntelFPGA: hardware(undefined),
  clResetKernelsIntelFPGA: hardware(undefined),
  clSetBoardLibraryIntelFPGA: hardware(undefined),
};

/**
 * Every entry point, in the order of the ICD dispatch table (cl_khr_icd). The driver's functions are generated from
 * this (sdk/generate.ts), and the server decodes their requests by it.
 */
export const CALLS = {
  clGetPlatformIDs: status('1.0', roomForItems),
  clGetPlatformInfo: status('1.0', platform, ...query),
  clGetDeviceIDs: status('1.0', platform, flags, roomForItems),
  clGetDeviceInfo: status('1.0', device, ...query),
  clCreateContext: create('1.0', pointer, devices, callback),
  clCreateContextFromType: create('1.0', pointer, flags, callback),
  clRetainContext: status('1.0', context),
  clReleaseContext: status('1.0', context),
  clGetContextInfo: status('1.0', context, ...query),
  clCreateCommandQueue: create('1.0', context, device, flags),
  clRetainCommandQueue: status('1.0', queue),
  clReleaseCommandQueue: status('1.0', queue),
  clGetCommandQueueInfo: status('1.0', queue, ...query),
  clSetCommandQueueProperty: lacking("changing a queue's properties, which OpenCL 1.1 removed")('1.0'),
  clCreateBuffer: create('1.0', context, flags, size, pointer),
  clCreateImage2D: create('1.0', context, ignored(6)),
  clCreateImage3D: create('1.0', context, ignored(8)),
  clRetainMemObject: status('1.0', buffer),
  clReleaseMemObject: status('1.0', buffer),
  clGetSupportedImageFormats: status('1.0', context, ignored(2), roomForItems),
  clGetMemObjectInfo: status('1.0', buffer, ...query),
  clGetImageInfo: status('1.0', buffer),
  clCreateSampler: create('1.0', context, ignored(3)),
  clRetainSampler: status('1.0'),
  clReleaseSampler: status('1.0'),
  clGetSamplerInfo: status('1.0'),
  clCreateProgramWithSource: create('1.0', context, uint, pointer, pointer),
  clCreateProgramWithBinary: create('1.0', context, devices, pointer, pointer, pointer),
  clRetainProgram: status('1.0', program),
  clReleaseProgram: status('1.0', program),
  clBuildProgram: status('1.0', program, devices, text, callback),
  clUnloadCompiler: status('1.0'),
  clGetProgramInfo: status('1.0', program, ...query),
  clGetProgramBuildInfo: status('1.0', program, device, ...query),
  clCreateKernel: create('1.0', program, text),
  clCreateKernelsInProgram: status('1.0', program, roomForItems),
  clRetainKernel: status('1.0', kernel),
  clReleaseKernel: status('1.0', kernel),
  clSetKernelArg: status('1.0', kernel, uint, value),
  clGetKernelInfo: status('1.0', kernel, ...query),
  clGetKernelWorkGroupInfo: status('1.0', kernel, device, ...query),
  clWaitForEvents: status('1.0', events),
  clGetEventInfo: status('1.0', event, ...query),
  clRetainEvent: status('1.0', event),
  clReleaseEvent: status('1.0', event),
  clGetEventProfilingInfo: status('1.0', event, ...query),
  clFlush: status('1.0', queue),
  clFinish: status('1.0', queue),
  clEnqueueReadBuffer: enqueue('1.0', ...transfer),
  clEnqueueWriteBuffer: enqueue('1.0', ...transfer),
  clEnqueueCopyBuffer: enqueue('1.0', queue, buffer, buffer, size, size, size, waitList),
  clEnqueueReadImage: status('1.0', queue),
  clEnqueueWriteImage: status('1.0', queue),
  clEnqueueCopyImage: status('1.0', queue),
  clEnqueueCopyImageToBuffer: status('1.0', queue),
  clEnqueueCopyBufferToImage: status('1.0', queue),
  clEnqueueMapBuffer: create('1.0', queue, buffer, boolean, flags, size, size, waitList, pointer),
  clEnqueueMapImage: create('1.0', queue, ignored(10)),
  clEnqueueUnmapMemObject: enqueue('1.0', queue, buffer, pointer, waitList),
  clEnqueueNDRangeKernel: enqueue('1.0', queue, kernel, range, waitList),
  clEnqueueTask: enqueue('1.0', queue, kernel, waitList),
  clEnqueueNativeKernel: status('1.0', queue),
  clEnqueueMarker: status('1.0', queue, pointer),
  clEnqueueWaitForEvents: status('1.0', queue, events),
  clEnqueueBarrier: status('1.0', queue),
  clGetExtensionFunctionAddress: lookUp('1.0', text),
  clCreateFromGLBuffer: graphics('1.0', 'object', 4),
  clCreateFromGLTexture2D: graphics('1.0', 'object', 6),
  clCreateFromGLTexture3D: graphics('1.0', 'object', 6),
  clCreateFromGLRenderbuffer: graphics('1.0', 'object', 4),
  clGetGLObjectInfo: graphics('1.0'),
  clGetGLTextureInfo: graphics('1.0'),
  clEnqueueAcquireGLObjects: graphics('1.0'),
  clEnqueueReleaseGLObjects: graphics('1.0'),
  clGetGLContextInfoKHR: graphics('1.0'),
  clGetDeviceIDsFromD3D10KHR: windowsOnly,
  clCreateFromD3D10BufferKHR: windowsOnly,
  clCreateFromD3D10Texture2DKHR: windowsOnly,
  clCreateFromD3D10Texture3DKHR: windowsOnly,
  clEnqueueAcquireD3D10ObjectsKHR: windowsOnly,
  clEnqueueReleaseD3D10ObjectsKHR: windowsOnly,
  clSetEventCallback: status('1.1', event, int, callback),
  clCreateSubBuffer: create('1.1', buffer, flags, uint, pointer),
  clSetMemObjectDestructorCallback: status('1.1', buffer, callback),
  clCreateUserEvent: create('1.1', context),
  clSetUserEventStatus: status('1.1', event, int),
  clEnqueueReadBufferRect: enqueue('1.1', queue, buffer, boolean, ...rectangle, pointer, waitList),
  clEnqueueWriteBufferRect: enqueue('1.1', queue, buffer, boolean, ...rectangle, pointer, waitList),
  clEnqueueCopyBufferRect: enqueue('1.1', queue, buffer, buffer, ...rectangle, waitList),
  clCreateSubDevicesEXT: fission('1.1'),
  clRetainDeviceEXT: fission('1.1'),
  clReleaseDeviceEXT: fission('1.1'),
  clCreateEventFromGLsyncKHR: graphics('1.1', 'object', 3),
  clCreateSubDevices: status('1.2', device),
  clRetainDevice: status('1.2', device),
  clReleaseDevice: status('1.2', device),
  clCreateImage: create('1.2', context, ignored(4)),
  clCreateProgramWithBuiltInKernels: create('1.2', context, devices, text),
  clCompileProgram: status('1.2', program, devices, text, programs, pointer, callback),
  clLinkProgram: create('1.2', context, devices, text, programs, callback),
  clUnloadPlatformCompiler: status('1.2', platform),
  clGetKernelArgInfo: status('1.2', kernel, uint, ...query),
  clEnqueueFillBuffer: enqueue('1.2', queue, buffer, pointer, size, size, size, waitList),
  clEnqueueFillImage: status('1.2', queue),
  clEnqueueMigrateMemObjects: enqueue('1.2', queue, buffers, flags, waitList),
  clEnqueueMarkerWithWaitList: enqueue('1.2', queue, waitList),
  clEnqueueBarrierWithWaitList: enqueue('1.2', queue, waitList),
  clGetExtensionFunctionAddressForPlatform: lookUp('1.2', platform, text),
  clCreateFromGLTexture: graphics('1.2', 'object', 6),
  clGetDeviceIDsFromD3D11KHR: windowsOnly,
  clCreateFromD3D11BufferKHR: windowsOnly,
  clCreateFromD3D11Texture2DKHR: windowsOnly,
  clCreateFromD3D11Texture3DKHR: windowsOnly,
  clCreateFromDX9MediaSurfaceKHR: windowsOnly,
  clEnqueueAcquireD3D11ObjectsKHR: windowsOnly,
  clEnqueueReleaseD3D11ObjectsKHR: windowsOnly,
  clGetDeviceIDsFromDX9MediaAdapterKHR: windowsOnly,
  clEnqueueAcquireDX9MediaSurfacesKHR: windowsOnly,
  clEnqueueReleaseDX9MediaSurfacesKHR: windowsOnly,
  clCreateFromEGLImageKHR: graphics('1.0', 'object', 6),
  clEnqueueAcquireEGLObjectsKHR: graphics('1.0'),
  clEnqueueReleaseEGLObjectsKHR: graphics('1.0'),
  clCreateEventFromEGLSyncKHR: graphics('1.0', 'object', 4),
  clCreateCommandQueueWithProperties: create('2.0', context, device, pointer),
  clCreatePipe: create('2.0', context, flags, uint, uint, pointer),
  clGetPipeInfo: later('2.0'),
  clSVMAlloc: later('2.0', 'address'),
  clSVMFree: later('2.0'),
  clEnqueueSVMFree: later('2.0'),
  clEnqueueSVMMemcpy: later('2.0'),
  clEnqueueSVMMemFill: later('2.0'),
  clEnqueueSVMMap: later('2.0'),
  clEnqueueSVMUnmap: later('2.0'),
  clCreateSamplerWithProperties: later('2.0', 'object', 3),
  clSetKernelArgSVMPointer: later('2.0'),
  clSetKernelExecInfo: later('2.0'),
  clGetKernelSubGroupInfoKHR: later('2.0'),
  clCloneKernel: later('2.1', 'object', 2),
  clCreateProgramWithIL: later('2.1', 'object', 4),
  clEnqueueSVMMigrateMem: later('2.1'),
  clGetDeviceAndHostTimer: later('2.1'),
  clGetHostTimer: later('2.1'),
  clGetKernelSubGroupInfo: later('2.1'),
  clSetDefaultDeviceCommandQueue: later('2.1'),
  clSetProgramReleaseCallback: later('2.2'),
  clSetProgramSpecializationConstant: later('2.2'),
  clCreateBufferWithProperties: create('3.0', context, pointer, flags, size, pointer),
  clCreateImageWithProperties: later('3.0', 'object', 7),
  clSetContextDestructorCallback: later('3.0'),
  // Past the end of a loader's table. It finds this one by name.
  clIcdGetPlatformIDsKHR: status('1.0', roomForItems),
  ...EXTENSIONS,
};

export type CallName = keyof typeof CALLS;

export const CALL_NAMES = Object.keys(CALLS) as CallName[];

/** The parameters of a call, with the one that takes its event or status. */
export function cParametersOf(call: Call): Parameter[] {
  return call.result === 'event' || call.result === 'object' ? [...call.parameters, pointer] : [...call.parameters];
}
