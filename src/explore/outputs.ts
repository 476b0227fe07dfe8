import type { ArrayType } from '../runtime/options.js';
import { sumOf } from '../support/collections.js';
import { ARRAYS, type ElementType } from './contents.js';

/** What a launch left in a buffer that it may write. */
export interface Output {
  /** `kernel.argument`. */
  name: string;
  scalar: ElementType['scalar'];
  bytes: Uint8Array;
}

export interface OutputComparison {
  verdict: 'same' | 'close' | 'differs';
  /** The first element that differs, such as `add.sum[3] is 7, not 8`. */
  difference?: string;
}

/** Assumed: what another order of a long sum's terms may change, as a share of the value. */
const TOLERANCES: Partial<Record<string, number>> = { half: 1e-2, float: 1e-3, double: 1e-9 };

function elementsOf({ scalar = 'uchar', bytes }: Output): ArrayLike<number | bigint> {
  const length = Math.floor(bytes.length / ARRAYS[scalar].BYTES_PER_ELEMENT);
  const type: ArrayType<ArrayLike<number | bigint>> = ARRAYS[scalar];
  return new type(bytes.buffer, bytes.byteOffset, length);
}

function compareOutput(expected: Output, actual: Output | undefined): OutputComparison {
  if (!actual) return { verdict: 'differs', difference: `${expected.name} is not written` };
  // A buffer that was enlarged to hold the launch may have grown further in one of the two.
  const shared = Math.min(expected.bytes.length, actual.bytes.length);
  if (Buffer.compare(expected.bytes.subarray(0, shared), actual.bytes.subarray(0, shared)) === 0)
    return { verdict: 'same' };
  const [wanted, got] = [expected, { ...actual, scalar: expected.scalar }].map(elementsOf);
  const tolerance = TOLERANCES[expected.scalar ?? ''];
  const count = Math.min(wanted.length, got.length);
  // A sum that cancels to nearly 0 keeps the error of its terms, which are taken to be as large as the mean element.
  const finiteSize = (value: number): number => (Number.isFinite(value) ? Math.abs(value) : 0);
  const meanSize = tolerance ? sumOf(wanted as Float32Array, finiteSize) / wanted.length : 0;
  for (let index = 0; index < count; index++) {
    if (Object.is(wanted[index], got[index])) continue;
    const [a, b] = [Number(wanted[index]), Number(got[index])];
    if (tolerance && Math.abs(a - b) <= tolerance * Math.max(finiteSize(a), meanSize)) continue;
    return { verdict: 'differs', difference: `${expected.name}[${index}] is ${got[index]}, not ${wanted[index]}` };
  }
  return { verdict: 'close' };
}

/** The worst of the buffers' verdicts. */
export function compareOutputs(expected: readonly Output[], actual: readonly Output[]): OutputComparison {
  const extra = actual.find(({ name }) => !expected.some((output) => output.name === name));
  if (extra) return { verdict: 'differs', difference: `${extra.name} is written as well` };
  const all = expected.map((output) =>
    compareOutput(
      output,
      actual.find(({ name }) => name === output.name),
    ),
  );
  return (
    all.find(({ verdict }) => verdict === 'differs') ??
    all.find(({ verdict }) => verdict === 'close') ?? { verdict: 'same' }
  );
}
