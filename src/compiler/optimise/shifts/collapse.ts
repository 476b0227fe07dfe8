import { Metadata } from '../../ir/text/metadata.js';
import { ModuleText, printModule } from '../../ir/text/module.js';
import { TypeReader } from '../../ir/text/type-reader.js';
import type { Remark } from '../unrollings.js';

import { findCopyLoops } from './copy-loops.js';
import { BULK_DECLARATIONS, replaceProbes } from './moves.js';
import { PROBE, PROBE_DECLARATION, withProbes } from './probes.js';

export interface LlvmOutput {
  ir: string;
  remarks: Remark[];
}

/**
 * Optimises a module in which each long shift register is shifted by one `memmove`, not by a load and a store for each
 * element. Undefined if there is no such register.
 */
export function optimiseWithBulkShifts(
  module: ModuleText,
  runLlvm: (ir: string) => LlvmOutput,
): LlvmOutput | undefined {
  const types = new TypeReader(module.types);
  const metadata = new Metadata(module.metadata);
  const unrolled = new Set(
    [...module.metadata].flatMap(([id, node]) => (node.includes('llvm.loop.unroll.full') ? id : [])),
  );
  let candidates = [...module.functions.values()].flatMap((definition) =>
    findCopyLoops(definition, unrolled, types).map((loop) => ({ ...loop, owner: definition.name })),
  );
  while (candidates.some(({ writes }) => [...writes.values()].some(({ source }) => source))) {
    const probed = new ModuleText(printModule(module));
    probed.declarations.set(PROBE, PROBE_DECLARATION);
    for (const [name, definition] of probed.functions) {
      const loops = candidates.filter(({ owner }) => owner === name);
      probed.functions.set(name, withProbes(definition, loops));
    }
    const first = runLlvm(printModule(probed));
    const result = new ModuleText(first.ir);
    const resolutions = result.kernels.map((kernel) => ({
      kernel: kernel.name,
      ...replaceProbes(kernel, new TypeReader(result.types)),
    }));
    const rejected = new Set(resolutions.flatMap((resolution) => resolution.rejected));
    candidates = candidates.filter(({ id }) => !rejected.has(id));
    if (rejected.size > 0) continue;
    const collapsed = resolutions.flatMap(({ kernel, collapsed }) =>
      collapsed.map(({ loop, count }): Remark => {
        const { line = 0, column = 0 } = metadata.loop(loop).location ?? {};
        return { kernel, line, column, factor: count, complete: true };
      }),
    );
    if (collapsed.length === 0) return undefined;
    // The probes kept their arrays whole. A second run moves whatever lies outside a long shift into registers.
    for (const [name, declaration] of BULK_DECLARATIONS) result.declarations.set(name, declaration);
    const second = runLlvm(printModule(result));
    return { ir: second.ir, remarks: [...first.remarks, ...second.remarks, ...collapsed] };
  }
  return undefined;
}
