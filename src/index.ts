import * as calls from './api/calls.js';
import * as constants from './api/constants.js';

export * from './api/calls.js';
export * from './api/constants.js';
export { createRuntime, defaultRuntime, type Runtime, type RuntimeOptions } from './create-runtime.js';
export * from './diagnostics/index.js';
export { CLError, type ErrorCode } from './runtime/error.js';
export type {
  CLBuffer,
  CLContext,
  CLDevice,
  CLEvent,
  CLKernel,
  CLMapEvent,
  CLPlatform,
  CLProgram,
  CLQueue,
  HostMemory,
  KernelArgument,
} from './runtime/handles.js';
export type { CallFault, CommandFault, DriverName, Fault, KernelScript, ScriptedLaunch } from './runtime/options.js';
export type { Clock } from './runtime/testing/clock.js';
export { forEachSeed, type SeedOptions } from './runtime/testing/seeds.js';

/** Every call and constant on one plain object, which sinon can spy on. */
const cl: typeof calls & typeof constants = { ...constants, ...calls };

export default cl;
