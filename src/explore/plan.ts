import type { Kernel, Parameter } from '../compiler/ir/types.js';
import type { KernelDesign } from '../model/design/types.js';
import { product } from '../support/numbers.js';
import { elementOf, RANDOM_INTEGER_LIMIT } from './contents.js';
import type { Contents, SyntheticRequest } from './request.js';
import { defaultGlobalSize, defaultLocalSize, defaultProblemSize, guessInteger } from './sizes.js';

export interface ArgumentPlan {
  parameter: Parameter;
  contents: Contents;
  /** In elements, and 1 for a value. */
  length: number;
  /** Whether the user set the length, so that it must not grow. */
  fixedLength: boolean;
  /** What the length is multiplied by if it proves too small. */
  growth: number;
}

export interface LaunchPlan {
  kernel: string;
  /** The global size, or the size of a single work-item kernel's problem. */
  sizes: number[];
  global: number[];
  local: number[];
  offset: number[] | undefined;
  fixedOffset: boolean;
  arguments: ArgumentPlan[];
}

function given<Value>(assignments: Map<string, Value>, kernel: Kernel, { name }: Parameter): Value | undefined {
  return assignments.get(`${kernel.name}.${name}`) ?? assignments.get(name);
}

function setsOwnLength(contents: Contents): boolean {
  return typeof contents !== 'string' || contents.startsWith('@');
}

export function checkArgumentNames(kernels: Kernel[], { values, lengths }: SyntheticRequest): void {
  const names = new Set(kernels.flatMap(({ parameters }) => parameters.map(({ name }) => name)));
  const qualified = kernels.flatMap((kernel) => kernel.parameters.map(({ name }) => `${kernel.name}.${name}`));
  const unknown = [...values.keys(), ...lengths.keys()].find((name) => !names.has(name) && !qualified.includes(name));
  if (unknown) throw new Error(`there is no argument named '${unknown}', only ${[...names].join(', ') || 'none'}`);
}

export function chooseRange(design: KernelDesign, request: SyntheticRequest): { global: number[]; local: number[] } {
  const { kernel } = design;
  if (design.style === 'single-work-item') return { global: [1], local: [1] };
  const global = request.global ?? request.sizes?.get(kernel.name) ?? defaultGlobalSize(kernel, request.local);
  const local =
    request.locals?.get(kernel.name) ?? request.local ?? defaultLocalSize(kernel, global, design.maxGroupSize);
  if (local.length !== global.length) {
    throw new Error(
      `the local size ${local.join('x')} and the global size ${global.join('x')} must have the same number of dimensions`,
    );
  }
  return { global, local };
}

function planArguments(
  design: KernelDesign,
  request: SyntheticRequest,
  sizes: number[],
  local: number[],
): ArgumentPlan[] {
  const { kernel } = design;
  const valueFor = (parameter: Parameter): string => {
    const { scalar, isFloat, components, bytes } = elementOf(parameter);
    if (!scalar || parameter.passing === 'local') return '0';
    if (parameter.passing === 'buffer') return 'random';
    if (isFloat || components > 1 || bytes === 1) return '1';
    const guess = guessInteger(kernel, parameter, sizes, design.style === 'single-work-item');
    return String(Math.min(guess, 2 ** (8 * bytes - 2)));
  };
  const lengthFor = (parameter: Parameter): number => {
    if (parameter.passing === 'buffer') return Math.max(product(sizes), RANDOM_INTEGER_LIMIT);
    if (parameter.passing !== 'local') return 1;
    const built = design.localArgumentBytes[parameter.index];
    return built ? Math.floor(built / elementOf(parameter).bytes) : product(local);
  };
  return kernel.parameters.map((parameter) => {
    const contents =
      given(request.values, kernel, parameter) ??
      request.guessed?.get(`${kernel.name}.${parameter.name}`) ??
      valueFor(parameter);
    const length =
      parameter.type.kind === 'pointer' && parameter.passing !== 'struct'
        ? given(request.lengths, kernel, parameter)
        : undefined;
    const fixedLength = length !== undefined || setsOwnLength(contents);
    return { parameter, contents, length: length ?? lengthFor(parameter), fixedLength, growth: 2 };
  });
}

/** A range and arguments for each kernel. For a single work-item kernel, the global size is the size of the problem. */
export function planLaunches(designs: KernelDesign[], request: SyntheticRequest, usesChannels: boolean): LaunchPlan[] {
  const ranges = designs.map((design) => chooseRange(design, request));
  const sharedRange = usesChannels ? ranges.find(({ global }) => product(global) > 1)?.global : undefined;
  return designs.map((design, position) => {
    const { global, local } = ranges[position];
    const isTask = design.style === 'single-work-item';
    const peers = (usesChannels ? designs : [design]).map(({ kernel }) => kernel);
    const sizes = isTask
      ? (request.global ?? request.sizes?.get(design.kernel.name) ?? sharedRange ?? defaultProblemSize(peers))
      : global;
    const offset = isTask ? undefined : request.offset;
    const fixedOffset = isTask || offset !== undefined || !design.usesGlobalWorkOffset;
    return {
      kernel: design.kernel.name,
      sizes,
      global,
      local,
      offset,
      fixedOffset,
      arguments: planArguments(design, request, sizes, local),
    };
  });
}

/** By `kernel.name`, the elements in each buffer. */
export function bufferLengths(plans: LaunchPlan[]): Map<string, number> {
  const entries = plans.flatMap(({ kernel, arguments: all }) =>
    all.flatMap(({ parameter, length }) =>
      parameter.passing === 'buffer' ? [[`${kernel}.${parameter.name}`, length] as const] : [],
    ),
  );
  return new Map(entries);
}

/** Such as `n = 4096` and `x[4096] = random`. */
export function describeArguments(plan: LaunchPlan): string[] {
  return plan.arguments.map(({ parameter: { name, passing }, contents, length }) => {
    if (passing === 'local') return `local ${name}[${length}]`;
    if (typeof contents !== 'string') return `${name} = ${contents.length} bytes`;
    return passing === 'buffer' && !setsOwnLength(contents)
      ? `${name}[${length}] = ${contents}`
      : `${name} = ${contents}`;
  });
}
