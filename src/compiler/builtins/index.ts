import type { Builtin } from './builtin.js';
import { COMMON_BUILTINS } from './common.js';
import { findConversion, HALF_BUILTINS } from './conversions.js';
import { GEOMETRIC_BUILTINS } from './geometric.js';
import { withHalves } from './halves.js';
import { INTEGER_BUILTINS } from './integer.js';
import { INTRINSICS } from './intrinsics.js';
import { MATH_BUILTINS } from './math.js';
import { RELATIONAL_BUILTINS } from './relational.js';

const BUILTINS = new Map<string, Builtin>([
  ...[MATH_BUILTINS, INTEGER_BUILTINS, COMMON_BUILTINS, GEOMETRIC_BUILTINS, RELATIONAL_BUILTINS, HALF_BUILTINS].flatMap(
    (table) => Object.entries(table),
  ),
  ...Object.entries(INTRINSICS).map(([name, builtin]) => [`llvm.${name}`, builtin] as const),
  ['prefetch', () => []],
]);

/** Finds a built-in by its OpenCL name, or an LLVM intrinsic by its name without type suffixes. */
export function findBuiltin(name: string): Builtin | undefined {
  const builtin = BUILTINS.get(name) ?? findConversion(name);
  return builtin && withHalves(builtin);
}
