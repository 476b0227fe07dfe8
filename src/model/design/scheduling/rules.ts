import type { FpgaFamily } from '../../../boards/board.js';

/** How one release of the vendor's compiler builds loops and on-chip memory. docs/hardware.md gives the sources. */
export interface PipeliningRules {
  /** A loop is unrolled unasked if its copies come to at most this many instructions. */
  maxUnrolledSize: number;
}

export function pipeliningRulesOf(family: FpgaFamily, release: number): PipeliningRules {
  // The Pro edition, for the two newer families, moved to a new LLVM in release 18. The Standard edition never did.
  const isPro = (family === 'arria-10' || family === 'stratix-10') && release >= 18;
  return { maxUnrolledSize: isPro ? (release < 19 ? 300 : 0) : 150 };
}
