import type { KernelDefinition } from '../runtime/binary/definition.js';
import { CLError } from '../runtime/error.js';
import type { Program } from '../runtime/objects/program.js';

/** A program's kernels on each device that it has been built for, of which there must be one. */
export function executablesOf(program: Program): ReadonlyMap<string, KernelDefinition>[] {
  const executables = program.executables();
  if (executables.length > 0) return executables;
  const failed = program.devices.some((device) => program.on(device).status === 'error');
  throw new CLError('CL_INVALID_PROGRAM_EXECUTABLE', `${program} ${failed ? 'failed to build' : 'has not been built'}`);
}

/** A program's kernels, in the order in which its driver lists them. */
export function listKernels(program: Program): KernelDefinition[] {
  const definitions = [...executablesOf(program)[0].values()];
  return program.context.rules.sortsKernels ? definitions.sort((a, b) => (a.name < b.name ? -1 : 1)) : definitions;
}
