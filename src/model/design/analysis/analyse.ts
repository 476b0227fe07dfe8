import type { Access } from '../../../compiler/analysis/accesses.js';
import { analyseKernel, type KernelAnalysis } from '../../../compiler/analysis/analyse.js';
import type { KernelGraph } from '../../../compiler/analysis/graph.js';
import type { Instruction, Kernel } from '../../../compiler/ir/types.js';
import { mergeAccesses, type Port } from '../memory/coalescing.js';
import { Widths } from './widths.js';

/** What can be known about a kernel's hardware, whatever the board and the attributes. */
export interface Analysis extends KernelAnalysis {
  widths: Widths;
  /** The accesses, with neighbours merged. */
  ports: Port[];
  /** What needs no hardware: remainder loops, and the addresses that merging has made needless. */
  absent: Set<Instruction>;
}

function findAbsent(graph: KernelGraph, ports: Access[]): Set<Instruction> {
  const followers = new Set(ports.flatMap(({ instructions }) => instructions.slice(1)));
  const absent = new Set<Instruction>();
  for (const instruction of graph.instructions.toReversed()) {
    const users = graph.usersOf(instruction);
    const needless = (user: Instruction): boolean =>
      absent.has(user) || (followers.has(user) && user.operands[0] === instruction);
    if (graph.isRemainder(instruction.block) || (users.length > 0 && users.every(needless))) absent.add(instruction);
  }
  return absent;
}

export function analyse(kernel: Kernel, release: number): Analysis {
  const analysis = analyseKernel(kernel);
  const { graph, accesses } = analysis;
  const ports = mergeAccesses(analysis, accesses, release);
  return { ...analysis, widths: new Widths(graph), ports, absent: findAbsent(graph, ports) };
}
