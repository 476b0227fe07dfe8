/** A bundle's values are spread over several 128-bit vectors, called parts. A bool is a 32-bit lane of ones or zeros. */
import type { ScalarType } from '../../lower/arithmetic.js';
import { bitWidth } from '../../lower/scalar-ir.js';
import type { Code } from '../code.js';

export const VECTOR_BYTES = 16;

export function lanesInPart(type: ScalarType): number {
  return 128 / bitWidth(type);
}

export function vectorName(type: ScalarType): string {
  return `${type === 'bool' ? 'i32' : type}x${lanesInPart(type)}`;
}

export function pushVectorConstant(code: Code, type: ScalarType, laneBits: (lane: number) => bigint): Code {
  const width = bitWidth(type);
  let bits = 0n;
  for (let lane = 0; lane < lanesInPart(type); lane++)
    bits |= BigInt.asUintN(width, laneBits(lane)) << BigInt(lane * width);
  return code.constant('v128', bits);
}

/** Picks four 32-bit words from the eight of the two vectors on the stack. */
export function shuffleWords(code: Code, words: number[]): Code {
  return code.op('i8x16.shuffle', ...words.flatMap((word) => [0, 1, 2, 3].map((byte) => word * 4 + byte)));
}

export const LOW_WORDS = [0, 2, 4, 6];
