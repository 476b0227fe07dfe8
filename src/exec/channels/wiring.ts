import type { ChannelDeclaration, Kernel, Program, Variable } from '../../compiler/ir/types.js';
import { channelLayout } from '../../compiler/lower/channel-layout.js';
import { MemoryBlock } from '../memory/memory-block.js';
import { Storage } from '../memory/storage.js';
import { type End, Fifo } from './fifo.js';
import { type Use, usesOf } from './uses.js';

/** A program's channels, and the kernels at their ends. */
export class Wiring {
  private readonly uses: Use[];
  private readonly arrays = new Map<Variable, { storage: Storage; fifos: Fifo[] }>();
  private readonly places = new Map<Fifo, { variable: Variable; offset: number }>();

  constructor(private readonly program: Program) {
    this.uses = program.kernels.flatMap(usesOf);
  }

  /** The channels of one declaration, which are made when a kernel that uses them first starts. */
  arrayOf(variable: Variable): { storage: Storage; fifos: Fifo[] } {
    const known = this.arrays.get(variable);
    if (known) return known;
    const declaration = variable.channel as ChannelDeclaration;
    const layout = channelLayout(declaration);
    const storage = new Storage(layout.count * layout.fifoBytes);
    const fifos = Array.from({ length: layout.count }, (_, index) => {
      const record = new MemoryBlock(
        storage.bytes.buffer,
        storage.address + index * layout.fifoBytes,
        layout.fifoBytes,
      );
      const fifo = new Fifo(
        variable.name + subscripts(index, declaration.dimensions),
        declaration.depth,
        layout,
        record,
      );
      this.places.set(fifo, { variable, offset: index * declaration.itemBytes });
      return fifo;
    });
    this.arrays.set(variable, { storage, fifos });
    return { storage, fifos };
  }

  allFifos(): Fifo[] {
    return [...this.places.keys()];
  }

  /** The kernel that has used an end, or else the one that the source says will. */
  userOf(end: End): string | undefined {
    const place = this.places.get(end.fifo);
    const candidates = this.uses.filter(
      ({ variable, direction }) => variable === place?.variable && direction === end.direction,
    );
    const use =
      candidates.find(({ offset }) => offset === place?.offset) ??
      candidates.find(({ offset }) => offset === undefined);
    return (this.program.kernels[end.user] ?? use?.kernel)?.name;
  }

  /** The kernels that channels join to a kernel, directly or through others, and those of the channels that are in use. */
  joinedTo(kernel: Kernel): { kernels: Set<Kernel>; fifos: Fifo[] } {
    const kernels = new Set([kernel]);
    const variables = new Set<Variable>();
    for (const member of kernels) {
      for (const { variable } of usesOf(member)) variables.add(variable);
      for (const use of this.uses) if (variables.has(use.variable)) kernels.add(use.kernel);
    }
    const fifos = this.program.variables.flatMap((variable) =>
      variables.has(variable) ? this.arrayOf(variable).fifos : [],
    );
    return { kernels, fifos: fifos.filter((fifo) => fifo.layout.count === 1 || fifo.write.items > 0) };
  }

  dispose(): void {
    for (const { storage } of this.arrays.values()) storage.free();
  }
}

export function subscripts(index: number, dimensions: number[]): string {
  let rest = index;
  const indices = dimensions.toReversed().map((length) => {
    const position = rest % length;
    rest = Math.floor(rest / length);
    return `[${position}]`;
  });
  return indices.reverse().join('');
}
