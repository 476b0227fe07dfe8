import { readFileSync } from 'node:fs';

export const KERNELS_FILE = new URL('kernels.cl', import.meta.url);
export const SOURCE = readFileSync(KERNELS_FILE, 'utf8');

/** Inputs are floats in [0, 1) and outputs start as zeros. A number is an int. */
export type CaseArgument = { input: number } | { output: number; type: 'float32' | 'int32' } | number;

export interface KernelCase {
  name: string;
  arguments: CaseArgument[];
  global: number[];
  local: number[];
}

const floats = (length) => ({ output: length, type: 'float32' });
const ints = (length) => ({ output: length, type: 'int32' });

/** `shrink` divides each kernel's work, for Oclgrind. It must be a power of 64. */
export function kernelCases(shrink = 1): KernelCase[] {
  const [large, small] = [2 ** 22 / shrink, 2 ** 18 / shrink];
  const side = Math.round(Math.sqrt(large));
  const order = Math.round(512 / Math.cbrt(shrink));
  const matrix = order * order;
  const row = (length) => ({ global: [length], local: [256] });
  return [
    { name: 'vector_add', arguments: [{ input: large }, { input: large }, floats(large)], ...row(large) },
    { name: 'chain', arguments: [{ input: small }, floats(small)], ...row(small) },
    { name: 'stencil', arguments: [{ input: large }, floats(large), side, side], global: [side, side], local: [64, 4] },
    {
      name: 'matrix_product',
      arguments: [{ input: matrix }, { input: matrix }, floats(matrix), order],
      global: [order, order],
      local: [16, 16],
    },
    { name: 'reduction', arguments: [{ input: large }, floats(large / 256)], ...row(large) },
    { name: 'histogram', arguments: [{ input: large }, ints(256)], ...row(large) },
    { name: 'divergent', arguments: [ints(small)], ...row(small) },
  ] as KernelCase[];
}

/** The same numbers as peer.py makes. */
export function inputOf(length: number) {
  return new Float32Array(length).map((_, index) => (Math.imul(index, 2654435761) >>> 22) / 1024);
}

/** One kernel's text, so that a first build is timed on that kernel alone. */
export function sourceOfKernel(name: string) {
  const paragraphs = SOURCE.split(/\n\n/);
  return paragraphs
    .filter((text) => !text.includes('kernel void') || text.includes(`kernel void ${name}(`))
    .join('\n\n');
}
