import { install, loadBinary } from '../runtime/binary/building.js';
import { decodeImage } from '../runtime/binary/format.js';
import { CLError, EmulatorError } from '../runtime/error.js';
import type { CLContext, CLDevice, CLProgram, HostMemory } from '../runtime/handles.js';
import type { Context } from '../runtime/objects/context.js';
import type { Device } from '../runtime/objects/device.js';
import { type DeviceProgram, Program } from '../runtime/objects/program.js';
import { CL_SUCCESS } from '../runtime/status.js';
import { bytesOf, checked, shown } from './arguments.js';
import { chosenDevices, messageOf } from './build-steps.js';
import * as c from './constants.js';
import { deviceAnswer, driverOf } from './drivers/drivers.js';
import { entry } from './entry.js';
import type { Nullable } from './types.js';

function textOf(piece: unknown): string {
  if (typeof piece === 'string') return piece;
  const bytes = bytesOf(piece);
  if (bytes) return new TextDecoder().decode(bytes);
  throw new CLError('CL_INVALID_VALUE', `source must be a string or its bytes, not ${shown(piece)}`);
}

/** The strings are joined as they are. A file's bytes may stand for a string. */
export const clCreateProgramWithSource = entry(
  'clCreateProgramWithSource',
  (contextHandle: CLContext, strings: readonly (string | Uint8Array)[]): CLProgram => {
    const context = checked('context', contextHandle);
    if (!Array.isArray(strings) || strings.length === 0)
      throw new CLError('CL_INVALID_VALUE', `expected an array of source strings, and got ${shown(strings)}`);
    return new Program(context, context.devices, 'source', Array.from(strings, textOf).join(''));
  },
);

function readBinary(context: Context, device: Device, given: unknown): DeviceProgram | CLError {
  const bytes = bytesOf(given);
  if (!bytes?.length) return new CLError('CL_INVALID_VALUE', `a binary must have bytes, and this is ${shown(given)}`);
  try {
    const binary = decodeImage(bytes, device.board.name, context.settings.checksBoardName);
    if (!driverOf(device).binariesAreBuilt) return { status: 'none', options: '', log: '', binary };
    if (binary.kind !== 'executable') throw new Error(`the vendor's runtime cannot load a compiled ${binary.kind}`);
    const state = loadBinary(device, binary);
    // Loading for the next device could otherwise push it out of the recent builds.
    state.build.retainInternal();
    context.core.callbacks.post(() => state.build.releaseInternal());
    return state;
  } catch (cause) {
    return new EmulatorError('CL_INVALID_BINARY', messageOf(cause), { cause });
  }
}

/** Takes images from `fpgacl aoc` or `CL_PROGRAM_BINARIES`. `binaryStatus` is filled with a status for each. */
export const clCreateProgramWithBinary = entry(
  'clCreateProgramWithBinary',
  (
    contextHandle: CLContext,
    deviceList: readonly CLDevice[],
    binaries: readonly HostMemory[],
    binaryStatus?: Nullable<{ [index: number]: number }>,
  ): CLProgram => {
    const context = checked('context', contextHandle);
    const devices = chosenDevices(context, deviceList ?? []);
    if (!Array.isArray(binaries) || binaries.length !== devices.length)
      throw new CLError('CL_INVALID_VALUE', `expected an array of ${devices.length} binaries, one for each device`);
    const states = devices.map((device, index) => readBinary(context, device, binaries[index]));
    if (binaryStatus)
      for (const [index, state] of states.entries())
        binaryStatus[index] = state instanceof CLError ? state.status : CL_SUCCESS;
    const loaded = states.map((state) => {
      if (state instanceof CLError) throw state;
      return state;
    });
    const program = new Program(context, [...new Set(devices)], 'binary');
    for (const [index, state] of loaded.entries()) install(program, devices[index], state);
    return program;
  },
);

/** Under the vendor's driver, the built-in kernels are those of the image that the board holds. */
export const clCreateProgramWithBuiltInKernels = entry(
  'clCreateProgramWithBuiltInKernels',
  (contextHandle: CLContext, deviceList: readonly CLDevice[], kernelNames: string): CLProgram => {
    const context = checked('context', contextHandle);
    const devices = chosenDevices(context, deviceList ?? []);
    const names = String(kernelNames).split(';');
    for (const device of devices) {
      const offered = deviceAnswer(device, c.CL_DEVICE_BUILT_IN_KERNELS).split(';');
      const missing = names.find((name) => name === '' || !offered.includes(name));
      if (missing !== undefined)
        throw new CLError('CL_INVALID_VALUE', `${device.board.name} has no built-in kernel ${shown(missing)}`);
    }
    const program = new Program(context, [...new Set(devices)], 'built-in');
    for (const device of devices) {
      const build = device.image;
      const kernels = new Map([...(build?.kernels ?? [])].filter(([name]) => names.includes(name)));
      program.set(device, { status: 'success', options: '', log: '', build, kernels });
    }
    return program;
  },
);
