import type { Kernel, Triple } from '../../compiler/ir/types.js';
import type { Launch } from '../launch.js';
import { subscripts } from './wiring.js';

export interface AutorunCopy {
  kernel: Kernel;
  /** With its compute id if there are several copies, such as `cell[1][2]`. */
  name: string;
  computeId: Triple;
  launch: Launch;
}

/** An autorun kernel has no arguments, so one without channels affects nothing and is left out. */
export function autorunCopies(kernel: Kernel): AutorunCopy[] {
  if (!kernel.attributes.has('autorun') || !kernel.usesChannels) return [];
  const sizes = (name: string): number[] => (kernel.attributes.get(name) ?? []).map(Number);
  const padded = (numbers: number[]): Triple => [numbers[0] ?? 1, numbers[1] ?? 1, numbers[2] ?? 1];
  const grid = sizes('num_compute_units');
  const [columns, rows, planes] = padded(grid);
  const count = columns * rows * planes;
  const group = padded(sizes('reqd_work_group_size'));
  const launch: Launch = { range: { dimensions: 3, global: group, local: group, offset: [0, 0, 0] }, arguments: [] };
  return Array.from({ length: count }, (_, index) => ({
    kernel,
    name: kernel.name + (count > 1 ? subscripts(index, grid) : ''),
    computeId: [Math.floor(index / (rows * planes)), Math.floor(index / planes) % rows, index % planes],
    launch,
  }));
}
