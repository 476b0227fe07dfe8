import { setFloat16 } from '@petamoriken/float16';
import type { Parameter } from '../compiler/ir/types.js';
import { CLError, type ErrorCode } from '../runtime/error.js';
import type { ArgumentValue, Kernel } from '../runtime/objects/kernel.js';
import { objectOf } from '../runtime/objects/object.js';
import { bytesOf, checked, checkedSize, shown } from './arguments.js';
import { driverOf } from './drivers/drivers.js';

const POINTER_BYTES = 8;
/** The vendor's limit, which serves for a stand-in that has no source to count its parameters in. */
const MAX_ARGUMENTS = 128;

const scratch = new DataView(new ArrayBuffer(8));
const scratchBytes = new Uint8Array(scratch.buffer);

export function checkedArgumentIndex({ name, definition }: Kernel, index: number): number {
  const count = definition.parameters?.length ?? MAX_ARGUMENTS;
  if (Number.isInteger(index) && index >= 0 && index < count) return index;
  throw new CLError('CL_INVALID_ARG_INDEX', `kernel ${name} has ${count} arguments, and none at index ${shown(index)}`);
}

/** Such as "argument 2 (float* out) of kernel add". */
export function argumentName({ name, definition }: Kernel, index: number): string {
  const parameter = definition.parameters?.[index];
  const type = parameter?.compiled ? `${parameter.compiled.typeName} ` : '';
  return `argument ${index}${parameter ? ` (${type}${parameter.name})` : ''} of kernel ${name}`;
}

function refusal(code: ErrorCode, kernel: Kernel, index: number, problem: string): CLError {
  return new CLError(code, `${argumentName(kernel, index)} ${problem}`);
}

function isLocal(value: unknown): value is { local: unknown } {
  return typeof value === 'object' && value !== null && 'local' in value;
}

function bufferArgument(kernel: Kernel, index: number, value: unknown): ArgumentValue {
  if (value === null) return { kind: 'buffer', buffer: undefined };
  if (objectOf(value)) {
    const buffer = checked('buffer', value);
    if (buffer.context === kernel.context) return { kind: 'buffer', buffer };
    throw refusal('CL_INVALID_MEM_OBJECT', kernel, index, `is given ${buffer}, which belongs to another context`);
  }
  // In C a NULL buffer is a pointer's worth of zeros, or that size with no value at all.
  const bytes = bytesOf(value);
  const size = isLocal(value) ? value.local : bytes?.length;
  if (size !== undefined && size !== POINTER_BYTES)
    throw refusal('CL_INVALID_ARG_SIZE', kernel, index, `takes a buffer, whose handle has 8 bytes, not ${size}`);
  if (size !== undefined && !bytes?.some(Boolean)) return { kind: 'buffer', buffer: undefined };
  throw refusal('CL_INVALID_MEM_OBJECT', kernel, index, `takes a buffer or null, not ${shown(value)}`);
}

function localArgument(kernel: Kernel, index: number, value: unknown): ArgumentValue {
  if (!isLocal(value))
    throw refusal('CL_INVALID_ARG_VALUE', kernel, index, `is __local, and takes { local: bytes }, not ${shown(value)}`);
  const size = checkedSize('the size of a __local argument', value.local, 'CL_INVALID_ARG_SIZE');
  if (size === 0) throw refusal('CL_INVALID_ARG_SIZE', kernel, index, 'cannot have 0 bytes');
  const limit = driverOf(kernel.context).localArgumentLimit(kernel.definition.design?.localArgumentBytes[index]);
  if (size <= limit) return { kind: 'local', size };
  const problem = `was built with ${limit} bytes, and is given ${size}. Its local_mem_size attribute sets that limit`;
  throw refusal('CL_INVALID_ARG_SIZE', kernel, index, problem);
}

/** An integer may be in the signed or the unsigned range of its width, as C would let it be. */
function encodeScalar(kernel: Kernel, index: number, { type, bytes }: Parameter, value: number | bigint): Uint8Array {
  if (type.kind === 'float' && type.bits === 16) {
    setFloat16(scratch, 0, Number(value), true);
  } else if (type.kind === 'float' && type.bits === 32) {
    scratch.setFloat32(0, Number(value), true);
  } else if (type.kind === 'float' && type.bits === 64) {
    scratch.setFloat64(0, Number(value), true);
  } else if (type.kind === 'int') {
    const whole = typeof value === 'bigint' || Number.isInteger(value);
    if (!whole || value < -(2 ** (type.bits - 1)) || value >= 2 ** type.bits)
      throw refusal('CL_INVALID_ARG_VALUE', kernel, index, `cannot hold ${value}`);
    if (type.bits > 32) scratch.setBigUint64(0, BigInt(value), true);
    else scratch.setUint32(0, Number(value), true);
  } else {
    throw refusal('CL_INVALID_ARG_SIZE', kernel, index, `takes a typed array of ${bytes} bytes, not one number`);
  }
  return scratchBytes.slice(0, bytes);
}

function valueArgument(kernel: Kernel, index: number, value: unknown): ArgumentValue {
  const parameter = kernel.definition.parameters?.[index].compiled;
  if (typeof value === 'number' || typeof value === 'bigint') {
    const bytes = parameter ? encodeScalar(kernel, index, parameter, value) : new Uint8Array();
    return { kind: 'value', bytes, scalar: Number(value) };
  }
  const bytes = bytesOf(value);
  if (!bytes) {
    const wrongSize = objectOf(value) && parameter?.bytes !== POINTER_BYTES;
    const problem = `takes a number, bigint or typed array, not ${shown(value)}`;
    throw refusal(wrongSize ? 'CL_INVALID_ARG_SIZE' : 'CL_INVALID_ARG_VALUE', kernel, index, problem);
  }
  if (parameter && bytes.length !== parameter.bytes)
    throw refusal('CL_INVALID_ARG_SIZE', kernel, index, `has ${parameter.bytes} bytes, and is given ${bytes.length}`);
  return { kind: 'value', bytes: bytes.slice(), scalar: Number((value as ArrayLike<number>)[0]) };
}

function passingOf(value: unknown): 'buffer' | 'local' | 'value' {
  if (value === null || objectOf(value)) return 'buffer';
  return isLocal(value) ? 'local' : 'value';
}

export function argumentValue(kernel: Kernel, index: number, value: unknown): ArgumentValue {
  const passing = kernel.definition.parameters?.[index].passing ?? passingOf(value);
  if (passing === 'buffer') return bufferArgument(kernel, index, value);
  return passing === 'local' ? localArgument(kernel, index, value) : valueArgument(kernel, index, value);
}
