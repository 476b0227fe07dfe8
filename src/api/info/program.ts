import { encodeImage } from '../../runtime/binary/format.js';
import type { Core } from '../../runtime/core.js';
import type { CLContext, CLDevice, CLProgram } from '../../runtime/handles.js';
import type { DeviceProgram, Program } from '../../runtime/objects/program.js';
import { checked, requireDeviceOf } from '../arguments.js';
import * as c from '../constants.js';
import { executablesOf, listKernels } from '../program-kernels.js';
import { answersAbout } from './answer.js';
import { infoCalls } from './info-call.js';

const { int, text, ulong, ulongs, typed } = answersAbout<Program>();
const ofBuild = answersAbout<DeviceProgram & { core: Core }>();

const BUILD_STATUSES = { none: c.CL_BUILD_NONE, error: c.CL_BUILD_ERROR, success: c.CL_BUILD_SUCCESS };
const BINARY_TYPES = {
  executable: c.CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
  object: c.CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
  library: c.CL_PROGRAM_BINARY_TYPE_LIBRARY,
};

function binariesOf(program: Program): Uint8Array[] {
  return program.devices.map((device) => {
    const { binary } = program.on(device);
    return binary ? encodeImage(binary) : new Uint8Array();
  });
}

function binaryTypeOf({ binary, kernels }: DeviceProgram): number {
  if (kernels) return BINARY_TYPES.executable;
  return binary ? BINARY_TYPES[binary.kind] : c.CL_PROGRAM_BINARY_TYPE_NONE;
}

export const { typed: clGetProgramInfo, raw: clGetProgramInfoRaw } = infoCalls('clGetProgramInfo', {
  subject: (program: CLProgram) => checked('program', program),
  queries: {
    [c.CL_PROGRAM_REFERENCE_COUNT]: int(({ references }) => references),
    [c.CL_PROGRAM_CONTEXT]: typed<CLContext>('handle', ({ context }) => context.lend()),
    [c.CL_PROGRAM_NUM_DEVICES]: int(({ devices }) => devices.length),
    [c.CL_PROGRAM_DEVICES]: typed<CLDevice[]>('handles', ({ devices }) => [...devices]),
    [c.CL_PROGRAM_SOURCE]: text(({ source }) => source),
    [c.CL_PROGRAM_BINARY_SIZES]: ulongs((program) => binariesOf(program).map(({ length }) => length)),
    [c.CL_PROGRAM_BINARIES]: typed('binaries', binariesOf),
    [c.CL_PROGRAM_NUM_KERNELS]: ulong((program) => executablesOf(program)[0].size),
    [c.CL_PROGRAM_KERNEL_NAMES]: text((program) =>
      listKernels(program)
        .map(({ name }) => name)
        .join(';'),
    ),
  },
});

export const { typed: clGetProgramBuildInfo, raw: clGetProgramBuildInfoRaw } = infoCalls('clGetProgramBuildInfo', {
  subject(programHandle: CLProgram, device: CLDevice) {
    const program = checked('program', programHandle);
    return { ...program.on(requireDeviceOf(program, checked('device', device))), core: program.core };
  },
  queries: {
    [c.CL_PROGRAM_BUILD_STATUS]: ofBuild.int(({ status }) => BUILD_STATUSES[status]),
    [c.CL_PROGRAM_BUILD_OPTIONS]: ofBuild.text(({ options }) => options),
    [c.CL_PROGRAM_BUILD_LOG]: ofBuild.text(({ log }) => log),
    [c.CL_PROGRAM_BINARY_TYPE]: ofBuild.int(binaryTypeOf),
  },
});
