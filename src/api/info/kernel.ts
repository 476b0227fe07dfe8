import type { Parameter } from '../../compiler/ir/types.js';
import type { KernelDesign } from '../../model/design/types.js';
import type { Core } from '../../runtime/core.js';
import { CLError } from '../../runtime/error.js';
import type { CLContext, CLDevice, CLKernel, CLProgram } from '../../runtime/handles.js';
import type { Device } from '../../runtime/objects/device.js';
import type { Kernel } from '../../runtime/objects/kernel.js';
import { checked, requireDeviceOf } from '../arguments.js';
import * as c from '../constants.js';
import { driverOf } from '../drivers/drivers.js';
import { checkedArgumentIndex } from '../kernel-arguments.js';
import type { Nullable } from '../types.js';
import { answersAbout } from './answer.js';
import { infoCalls } from './info-call.js';

interface KernelOnDevice {
  core: Core;
  kernel: Kernel;
  device: Device;
  design: KernelDesign | undefined;
}

const { int, text, typed } = answersAbout<Kernel>();
const ofGroup = answersAbout<KernelOnDevice>();
const ofArgument = answersAbout<Parameter & { core: Core }>();

const TYPE_QUALIFIERS = {
  const: c.CL_KERNEL_ARG_TYPE_CONST,
  restrict: c.CL_KERNEL_ARG_TYPE_RESTRICT,
  volatile: c.CL_KERNEL_ARG_TYPE_VOLATILE,
};

function attributesOf({ definition }: Kernel): string {
  const attributes = [...(definition.design?.kernel.attributes ?? [])];
  return attributes.map(([name, values]) => (values.length > 0 ? `${name}(${values.join(',')})` : name)).join(' ');
}

export const { typed: clGetKernelInfo, raw: clGetKernelInfoRaw } = infoCalls('clGetKernelInfo', {
  subject: (kernel: CLKernel) => checked('kernel', kernel),
  queries: {
    [c.CL_KERNEL_FUNCTION_NAME]: text(({ name }) => name),
    [c.CL_KERNEL_NUM_ARGS]: int(({ values }) => values.length),
    [c.CL_KERNEL_REFERENCE_COUNT]: int(({ references }) => references),
    [c.CL_KERNEL_CONTEXT]: typed<CLContext>('handle', ({ context }) => context.lend()),
    [c.CL_KERNEL_PROGRAM]: typed<CLProgram>('handle', ({ program }) => program.lend()),
    [c.CL_KERNEL_ATTRIBUTES]: text(attributesOf),
  },
});

function localMemoryOf({ kernel, design }: KernelOnDevice): number {
  const own = design?.localMemoryBytes ?? 0;
  return kernel.values.reduce((bytes, value) => bytes + (value?.kind === 'local' ? value.size : 0), own);
}

export const { typed: clGetKernelWorkGroupInfo, raw: clGetKernelWorkGroupInfoRaw } = infoCalls(
  'clGetKernelWorkGroupInfo',
  {
    subject(kernelHandle: CLKernel, deviceHandle: Nullable<CLDevice>): KernelOnDevice {
      const kernel = checked('kernel', kernelHandle);
      const { program, core } = kernel;
      const only = program.devices.length === 1 ? program.devices[0] : null;
      const device = requireDeviceOf(program, checked('device', deviceHandle ?? only));
      const { design } = program.on(device).kernels?.get(kernel.name) ?? kernel.definition;
      return { core, kernel, device, design };
    },
    queries: {
      [c.CL_KERNEL_WORK_GROUP_SIZE]: ofGroup.ulong(
        ({ design, device }) => driverOf(device).groupLimits(design, device).maxGroupSize,
      ),
      [c.CL_KERNEL_COMPILE_WORK_GROUP_SIZE]: ofGroup.ulongs(({ design }) => [
        ...(design?.requiredGroupSize ?? [0, 0, 0]),
      ]),
      [c.CL_KERNEL_LOCAL_MEM_SIZE]: ofGroup.ulong(localMemoryOf),
      [c.CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE]: ofGroup.ulong(({ design, device }) =>
        driverOf(device).preferredGroupMultiple(design, device),
      ),
      [c.CL_KERNEL_PRIVATE_MEM_SIZE]: ofGroup.ulong(0),
    },
  },
);

function addressQualifierOf({ passing, type }: Parameter): number {
  if (passing === 'local') return c.CL_KERNEL_ARG_ADDRESS_LOCAL;
  if (passing !== 'buffer') return c.CL_KERNEL_ARG_ADDRESS_PRIVATE;
  const constant = type.kind === 'pointer' && type.space === 'constant';
  return constant ? c.CL_KERNEL_ARG_ADDRESS_CONSTANT : c.CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

export const { typed: clGetKernelArgInfo, raw: clGetKernelArgInfoRaw } = infoCalls('clGetKernelArgInfo', {
  subject(handle: CLKernel, index: number) {
    const kernel = checked('kernel', handle);
    checkedArgumentIndex(kernel, index);
    const parameter = kernel.definition.parameters?.[index].compiled;
    if (!parameter)
      throw new CLError('CL_KERNEL_ARG_INFO_NOT_AVAILABLE', `${kernel} is a stand-in, and was never compiled`);
    if (driverOf(kernel.context).argumentInfoOnRequest && !kernel.definition.build?.keepsArgumentInfo)
      throw new CLError('CL_KERNEL_ARG_INFO_NOT_AVAILABLE', `${kernel} was built without -cl-kernel-arg-info`);
    return { ...parameter, core: kernel.core };
  },
  queries: {
    [c.CL_KERNEL_ARG_ADDRESS_QUALIFIER]: ofArgument.int(addressQualifierOf),
    [c.CL_KERNEL_ARG_ACCESS_QUALIFIER]: ofArgument.int(c.CL_KERNEL_ARG_ACCESS_NONE),
    [c.CL_KERNEL_ARG_TYPE_NAME]: ofArgument.text(({ typeName }) => typeName),
    [c.CL_KERNEL_ARG_TYPE_QUALIFIER]: ofArgument.ulong(({ qualifiers }) =>
      qualifiers.reduce((bits, qualifier) => bits | TYPE_QUALIFIERS[qualifier], 0),
    ),
    [c.CL_KERNEL_ARG_NAME]: ofArgument.text(({ name }) => name),
  },
});
