import { ControlFlow } from '../compiler/ir/control-flow.js';
import type { Kernel, SourceLocation } from '../compiler/ir/types.js';
import { tokenize } from '../compiler/source/tokens.js';
import type { Variant } from './request.js';
import { requiredLocalSize } from './sizes.js';

const LOOP_KEYWORDS = ['for', 'while', 'do'];

/** The kernel with the variant's attributes. SIMD needs a required group size, so `local` becomes one. */
export function withAttributes(kernel: Kernel, { simd, computeUnits }: Variant, local: number[]): Kernel {
  const attributes = new Map(kernel.attributes);
  if (computeUnits !== undefined) attributes.set('num_compute_units', [computeUnits]);
  if (simd === 1) attributes.delete('num_simd_work_items');
  else if (simd !== undefined) attributes.set('num_simd_work_items', [simd]);
  if ((simd ?? 1) > 1 || requiredLocalSize(kernel)) {
    attributes.set('reqd_work_group_size', [local[0], local[1] ?? 1, local[2] ?? 1]);
  }
  return { ...kernel, attributes };
}

function innermostLoops(kernel: Kernel): SourceLocation[] {
  const hasPragma = ({ line }: SourceLocation): boolean =>
    kernel.unrollings.some(({ location }) => location.line === line);
  return new ControlFlow(kernel.blocks[0]).loops
    .filter(({ children }) => children.length === 0)
    .flatMap(({ header }) => header.loop?.location ?? [])
    .filter((location) => !hasPragma(location));
}

/** The source with an unroll pragma on each innermost loop that has none. Every line keeps its number. */
export function withUnrolling(source: Buffer, file: string, kernels: Kernel[], factor: number): Buffer {
  // Latin-1 leaves every byte as it is, whatever the file's encoding.
  const lines = source.toString('latin1').split('\n');
  const loops = kernels.flatMap(innermostLoops).filter((location) => location.file === file);
  let changed = false;
  for (const line of new Set(loops.map((location) => location.line))) {
    const text = lines[line - 1];
    const keyword = tokenize(text, { file, line }).findLast((token) => LOOP_KEYWORDS.includes(token.text));
    if (!keyword) continue;
    const start = keyword.column - 1;
    lines[line - 1] = `${text.slice(0, start)}_Pragma("unroll ${factor}") ${text.slice(start)}`;
    changed = true;
  }
  if (changed) return Buffer.from(lines.join('\n'), 'latin1');
  throw new Error(
    `unrolling found no innermost loop in ${file} without an unroll pragma. To vary a pragma's factor, make it a ` +
      'macro and define that',
  );
}
