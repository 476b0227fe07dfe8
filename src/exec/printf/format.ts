/** `printf` as in OpenCL C 1.2, section 6.12.13. */
import { getFloat16 } from '@petamoriken/float16';
import { accessSize, elementCount, elementType } from '../../compiler/ir/layout.js';
import type { Type } from '../../compiler/ir/types.js';
import { FLOAT_CONVERSIONS } from './floats.js';

export interface PrintfValue {
  type: Type;
  /** Little-endian, with the elements of a vector packed. */
  bytes: Uint8Array;
  /** The string that a pointer points at. */
  text?: string;
}

interface Specification {
  flags: string;
  width: number;
  precision?: number;
  integerBits: number;
  conversion: string;
}

/** One argument, or one element of a vector. */
interface Element {
  value: number | bigint;
  bits: number;
}

const SPECIFICATION =
  /%%|%([-+ #0]*)(\d{0,4})(?:\.(\d{0,4}))?(?:v(2|3|4|8|16))?(hh|hl|h|ll|l|z)?([diouxXfFeEgGaAcsp])/g;
const INTEGER_BITS: Record<string, number> = { hh: 8, h: 16, hl: 32, l: 64, ll: 64, z: 64 };
const RADIX: Record<string, number> = { o: 8, x: 16, X: 16, p: 16 };

function elementsOf({ type, bytes }: PrintfValue): Element[] {
  const element = elementType(type);
  const size = accessSize(element);
  return Array.from({ length: elementCount(type) }, (_, index) => {
    const padded = new Uint8Array(8);
    padded.set(bytes.subarray(index * size, index * size + Math.min(size, 8)));
    const view = new DataView(padded.buffer);
    if (element.kind !== 'float') return { value: view.getBigUint64(0, true), bits: 8 * size };
    if (size === 2) return { value: getFloat16(view, 0, true), bits: 16 };
    return { value: size === 8 ? view.getFloat64(0, true) : view.getFloat32(0, true), bits: 8 * size };
  });
}

function pad({ flags, width }: Specification, prefix: string, body: string, mayFillWithZeros: boolean): string {
  if (flags.includes('-')) return (prefix + body).padEnd(width);
  if (flags.includes('0') && mayFillWithZeros) return prefix + body.padStart(width - prefix.length, '0');
  return (prefix + body).padStart(width);
}

function signText(negative: boolean, flags: string): string {
  if (negative) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function formatInteger(specification: Specification, unsigned: bigint, bits: number): string {
  const { flags, precision, conversion } = specification;
  const isSigned = conversion === 'd' || conversion === 'i';
  const value = isSigned ? BigInt.asIntN(bits, unsigned) : BigInt.asUintN(bits, unsigned);
  const magnitude = value < 0n ? -value : value;
  const radix = RADIX[conversion] ?? 10;
  let digits = (magnitude === 0n ? '' : magnitude.toString(radix)).padStart(precision ?? 1, '0');
  if (flags.includes('#') && radix === 8 && !digits.startsWith('0')) digits = `0${digits}`;
  const marksHex = conversion === 'p' || (flags.includes('#') && radix === 16 && value !== 0n);
  const prefix = (isSigned ? signText(value < 0n, flags) : '') + (marksHex ? '0x' : '');
  return pad(specification, prefix, digits, precision === undefined);
}

/** A NaN prints without its sign, which depends on the processor that made it. */
function formatFloat(specification: Specification, value: number, style: keyof typeof FLOAT_CONVERSIONS): string {
  const { flags, precision } = specification;
  const sign = signText(value < 0 || Object.is(value, -0), flags);
  if (!Number.isFinite(value)) return pad(specification, sign, Number.isNaN(value) ? 'nan' : 'inf', false);
  const digits = FLOAT_CONVERSIONS[style](Math.abs(value), flags.includes('#'), precision);
  return pad(specification, style === 'a' ? `${sign}0x` : sign, digits, true);
}

/** Gives nothing when the element does not suit the conversion. */
function formatElement(specification: Specification, { value, bits }: Element): string | undefined {
  const { conversion, integerBits } = specification;
  const style = conversion.toLowerCase();
  let text: string;
  if (style in FLOAT_CONVERSIONS) {
    if (typeof value !== 'number') return undefined;
    text = formatFloat(specification, value, style as keyof typeof FLOAT_CONVERSIONS);
  } else {
    if (typeof value !== 'bigint') return undefined;
    if (conversion === 'c') return pad(specification, '', String.fromCharCode(Number(value & 0xffn)), false);
    text = formatInteger(specification, value, conversion === 'p' ? bits : Math.min(bits, integerBits));
  }
  return style === conversion ? text : text.toUpperCase();
}

function formatValue(specification: Specification, count: number, value: PrintfValue): string | undefined {
  if (specification.conversion === 's') {
    if (value.text === undefined) return undefined;
    return pad(specification, '', value.text.slice(0, specification.precision), false);
  }
  const texts = elementsOf(value).map((element) => formatElement(specification, element));
  return texts.length === count && !texts.includes(undefined) ? texts.join(',') : undefined;
}

/** A specification that is malformed, lacks its argument or has one of the wrong kind is printed as written. */
export function formatPrintf(format: string, values: PrintfValue[]): string {
  let next = 0;
  return format.replace(SPECIFICATION, (written, flags, width, precision, vectorLength, length, conversion) => {
    if (written === '%%') return '%';
    const value = values[next++];
    if (!value) return written;
    const specification: Specification = {
      flags,
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
      integerBits: INTEGER_BITS[length] ?? (vectorLength ? 64 : 32),
      conversion,
    };
    return formatValue(specification, Number(vectorLength ?? 1), value) ?? written;
  });
}
