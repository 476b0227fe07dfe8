import type { KernelDefinition } from '../runtime/binary/definition.js';
import { CLError } from '../runtime/error.js';
import type { CLKernel, CLProgram, KernelArgument } from '../runtime/handles.js';
import { Kernel } from '../runtime/objects/kernel.js';
import type { Program } from '../runtime/objects/program.js';
import { checked, shown } from './arguments.js';
import { entry } from './entry.js';
import { argumentValue, checkedArgumentIndex } from './kernel-arguments.js';
import { bindPipe } from './pipe-access.js';
import { executablesOf, listKernels } from './program-kernels.js';

function signatureOf(definition: KernelDefinition | undefined): string | undefined {
  return (
    definition && String(definition.parameters?.map(({ passing, compiled }) => `${passing} ${compiled?.typeName}`))
  );
}

function sameEverywhere(program: Program, definition: KernelDefinition): boolean {
  return program
    .executables()
    .every((kernels) => signatureOf(kernels.get(definition.name)) === signatureOf(definition));
}

export const clCreateKernel = entry('clCreateKernel', (programHandle: CLProgram, name: string): CLKernel => {
  const program = checked('program', programHandle);
  const [kernels] = executablesOf(program);
  if (typeof name !== 'string')
    throw new CLError('CL_INVALID_VALUE', `a kernel's name is a string, not ${shown(name)}`);
  const definition = kernels.get(name);
  if (!definition) {
    const present = [...kernels.keys()].join(', ') || 'none';
    throw new CLError(
      'CL_INVALID_KERNEL_NAME',
      `${program} has no kernel ${shown(name)} to launch. It has: ${present}`,
    );
  }
  if (!sameEverywhere(program, definition))
    throw new CLError('CL_INVALID_KERNEL_DEFINITION', `kernel ${name} has different parameters on different devices`);
  return new Kernel(program, definition);
});

export const clCreateKernelsInProgram = entry('clCreateKernelsInProgram', (programHandle: CLProgram): CLKernel[] => {
  const program = checked('program', programHandle);
  return listKernels(program)
    .filter((definition) => sameEverywhere(program, definition))
    .map((definition) => new Kernel(program, definition));
});

/** A number or bigint is converted to the parameter's type. The bytes of an array are copied at once. */
export const clSetKernelArg = entry(
  'clSetKernelArg',
  (kernelHandle: CLKernel, index: number, value: KernelArgument): void => {
    const kernel = checked('kernel', kernelHandle);
    const argument = argumentValue(kernel, checkedArgumentIndex(kernel, index), value);
    bindPipe(kernel, index, argument);
    kernel.setArgument(index, argument);
  },
);
