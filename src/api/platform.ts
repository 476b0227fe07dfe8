import { CLError } from '../runtime/error.js';
import type { CLDevice, CLPlatform } from '../runtime/handles.js';
import { checked } from './arguments.js';
import { devicesOfType, platformOrDefault } from './device-types.js';
import { entry } from './entry.js';
import type { Nullable } from './types.js';

/** The platform of the default runtime, which `FPGACL_BOARD` and `FPGACL_DRIVER` set up. */
export function clGetPlatformIDs(): CLPlatform[] {
  return [platformOrDefault(null).handle];
}

export const clGetDeviceIDs = entry('clGetDeviceIDs', (platform: Nullable<CLPlatform>, type: number): CLDevice[] =>
  devicesOfType(platformOrDefault(platform).core, type),
);

/** Always fails: no board can be partitioned. */
export const clCreateSubDevices = entry(
  'clCreateSubDevices',
  (device: CLDevice, _properties: Nullable<readonly number[]>): CLDevice[] => {
    throw new CLError('CL_INVALID_VALUE', `${checked('device', device).board.name} cannot be partitioned`);
  },
);

/** A hint, which changes nothing. */
export function clUnloadCompiler(): void {}

export const clUnloadPlatformCompiler = entry('clUnloadPlatformCompiler', (platform: CLPlatform): void => {
  checked('platform', platform);
});
