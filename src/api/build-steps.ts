import { BuildOptionError, parseBuildOptions } from '../compiler/build-options.js';
import { install } from '../runtime/binary/building.js';
import { CLError, type ErrorCode } from '../runtime/error.js';
import type { Device } from '../runtime/objects/device.js';
import type { DeviceProgram, Program } from '../runtime/objects/program.js';
import { SOURCE_NAME } from '../runtime/observer.js';
import { checkedList, optionalCallback, requireDeviceOf, shown } from './arguments.js';
import type { BuildNotify, Nullable } from './types.js';

/** All of the owner's devices when the list is NULL. */
export function chosenDevices(owner: { devices: readonly Device[] }, list: unknown): readonly Device[] {
  if (list === null || list === undefined) return owner.devices;
  return checkedList('device', list).map((device) => requireDeviceOf(owner, device));
}

export function checkedOptions(given: unknown, code: ErrorCode, linking = false): string {
  const options = given ?? '';
  if (typeof options !== 'string') throw new CLError(code, `the options must be a string, not ${shown(given)}`);
  try {
    const { flags } = parseBuildOptions(options);
    if (flags.has('create-library') && !linking) throw new BuildOptionError('-create-library is for clLinkProgram');
    if (flags.has('enable-link-options') && !flags.has('create-library'))
      throw new BuildOptionError('-enable-link-options needs -create-library');
    return options;
  } catch (cause) {
    if (!(cause instanceof BuildOptionError)) throw cause;
    throw new CLError(code, cause.message, { cause });
  }
}

export function requireNoKernels(program: Program): void {
  if (program.kernelCount > 0)
    throw new CLError(
      'CL_INVALID_OPERATION',
      `${program} cannot be built while ${program.kernelCount} of its kernels exist`,
    );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Builds for each device, keeps each log, and gives the first failure. */
export function buildEach(
  program: Program,
  devices: readonly Device[],
  options: string,
  code: ErrorCode,
  make: (device: Device) => DeviceProgram,
): CLError | undefined {
  let failure: CLError | undefined;
  for (const device of devices) {
    let state: DeviceProgram;
    try {
      state = make(device);
    } catch (cause) {
      const log = messageOf(cause);
      const binary = program.origin === 'binary' ? program.on(device).binary : undefined;
      state = { status: 'error', options, log: `${log}\n`, binary };
      const { source, sourceName = SOURCE_NAME } = binary ?? { source: program.source };
      program.core.observer.buildFailed?.({ board: device.board, source, sourceName, log, cause });
      failure ??= new CLError(code, `the program does not build for ${device.board.name}:\n${log}`, { cause });
    }
    install(program, device, state);
  }
  return failure;
}

/** Checks the callback at once, and gives a function that calls it, if there is one. */
export function buildCallback<Data>(notify: Nullable<BuildNotify<Data>>, userData?: Data): (program: Program) => void {
  const callback = optionalCallback(notify);
  return (program) => callback?.(program, userData as Data);
}
