import { CompileError, diagnostic } from '../compile-error.js';
import type { ChannelDeclaration, Kernel, Program, SourceLocation, Triple, Variable } from '../ir/types.js';
import type { BuildLog } from '../source/build-log.js';
import { type ChannelCall, ChannelCallFinder } from './reachable-calls.js';

/** The model refuses more copies than this, with its own message. Checking them all would only delay that. */
const MAX_CHECKED_COPIES = 4096;

interface Endpoint {
  /** A kernel, or one copy of it. */
  owner: string;
  location?: SourceLocation;
}

/** Whether the channel's far end is the host or an I/O interface, and not a kernel. */
export function leadsOutside({ attributes }: Variable): boolean {
  return attributes.has('io') || attributes.has('intel_host_accessible');
}

/** The vendor's rules for channels and autorun kernels. Throws `CompileError` at the first that is broken. */
export function checkChannelRules(program: Program, log: BuildLog): void {
  for (const { channel, name, location } of program.variables) {
    if (channel && channel.depth < 0) throw CompileError.saying(`the depth of channel '${name}' is negative`, location);
    if (channel && (channel.itemBytes === 0 || channel.dimensions.includes(0))) {
      throw CompileError.saying(`channel '${name}' has no size`, location);
    }
  }
  const endpoints = new Map<string, Endpoint>();
  for (const kernel of program.kernels) {
    if (kernel.attributes.has('autorun') && kernel.parameters.length > 0) {
      throw CompileError.saying(
        `autorun kernel '${kernel.name}' cannot have arguments: no host launches it`,
        kernel.location,
      );
    }
    checkKernel(kernel, endpoints, log);
  }
}

function checkKernel(kernel: Kernel, endpoints: Map<string, Endpoint>, log: BuildLog): void {
  const instructions = kernel.blocks.flatMap((block) => block.instructions);
  for (const { op, operands, location } of instructions) {
    const [pointer] = operands;
    if (op === 'load' && pointer.kind === 'variable' && pointer.variable.channel) {
      throw CompileError.saying(`channel '${pointer.variable.name}' can be used only in a channel call`, location);
    }
  }
  const firstCall = instructions.find(({ op }) => op === 'channel');
  if (!firstCall) return;
  if (Number(kernel.attributes.get('num_simd_work_items')?.[0] ?? 1) > 1) {
    const text = `kernel '${kernel.name}' uses channels, so num_simd_work_items cannot vectorise it`;
    throw CompileError.saying(text, firstCall.location);
  }
  const finder = new ChannelCallFinder(kernel);
  const copies = computeIds(kernel);
  const dynamic = new Set<ChannelCall['instruction']>();
  for (const id of copies) {
    const owner = `kernel '${kernel.name}'${copies.length > 1 ? ` (copy ${id.join(', ')})` : ''}`;
    for (const call of finder.callsOf(id)) {
      const name = channelName(call, kernel, owner);
      if (name === undefined) dynamic.add(call.instruction);
      else claim(name, call, owner, endpoints);
    }
  }
  const places = new Map([...dynamic].map(({ location }) => [JSON.stringify(location), location]));
  for (const location of places.values()) {
    log.warn('this channel is chosen at run time, which older releases of the vendor compiler refuse', location);
  }
}

/** Such as `links[1][2]`. Undefined if the channel is chosen at run time. */
function channelName(
  { instruction: { location }, variable, offset }: ChannelCall,
  kernel: Kernel,
  owner: string,
): string | undefined {
  if (!variable) return undefined;
  const { name, channel, attributes } = variable;
  if (!channel) throw CompileError.saying(`'${name}' is not a channel`, location);
  if (attributes.has('io') && kernel.attributes.has('autorun')) {
    throw CompileError.saying(`autorun kernel '${kernel.name}' cannot use the I/O channel '${name}'`, location);
  }
  if (offset === undefined) return undefined;
  const subscripts = subscriptsOf(channel, offset);
  if (subscripts !== undefined) return name + subscripts;
  const shape = channel.dimensions.map((length) => `[${length}]`).join('');
  throw CompileError.saying(`${owner} uses a channel outside '${name}${shape}'`, location);
}

function claim(name: string, { instruction }: ChannelCall, owner: string, endpoints: Map<string, Endpoint>): void {
  const { direction, location } = instruction;
  const earlier = endpoints.get(`${direction} ${name}`);
  if (!earlier) endpoints.set(`${direction} ${name}`, { owner, location });
  if (!earlier || earlier.owner === owner) return;
  const [verb, role] = direction === 'read' ? ['reads', 'reader'] : ['writes', 'writer'];
  throw new CompileError(
    diagnostic(
      'error',
      `channel '${name}' can have only one ${role}, but ${earlier.owner} and ${owner} both ${direction} it`,
      location,
    ) + diagnostic('note', `${earlier.owner} ${verb} it here`, earlier.location),
  );
}

/** Such as `[1][2]`. Undefined if the offset is outside the array. */
function subscriptsOf({ dimensions, itemBytes }: ChannelDeclaration, offset: number): string | undefined {
  let rest = Math.floor(offset / itemBytes);
  let subscripts = '';
  for (const length of dimensions.toReversed()) {
    subscripts = `[${rest % length}]${subscripts}`;
    rest = Math.floor(rest / length);
  }
  return rest === 0 ? subscripts : undefined;
}

function computeIds(kernel: Kernel): Triple[] {
  const [x = 1, y = 1, z = 1] = (kernel.attributes.get('num_compute_units') ?? []).map((count) =>
    Math.max(1, Number(count) || 1),
  );
  return Array.from({ length: Math.min(x * y * z, MAX_CHECKED_COPIES) }, (_, copy) => [
    copy % x,
    Math.floor(copy / x) % y,
    Math.floor(copy / (x * y)),
  ]);
}
