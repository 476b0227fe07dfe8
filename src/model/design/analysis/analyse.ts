import type { Instruction, Kernel } from '../../../compiler/ir/types.js';
import { type Access, findAccesses, mergeAccesses } from './accesses.js';
import { AffineExprs } from './affine.js';
import { KernelGraph } from './graph.js';
import { IdDependences } from './id-dependence.js';
import { UnderlyingObjects } from './pointers.js';
import { Strides } from './strides.js';
import { Widths } from './widths.js';

/** What can be known about a kernel's code, whatever the board and the attributes. */
export interface Analysis {
  graph: KernelGraph;
  idDependences: IdDependences;
  forms: AffineExprs;
  strides: Strides;
  widths: Widths;
  /** One for each instruction and pointer, in pipeline order. */
  accesses: Access[];
  /** The same with neighbours merged. */
  ports: Access[];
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

export function analyse(kernel: Kernel): Analysis {
  const graph = new KernelGraph(kernel);
  const roots = new UnderlyingObjects(graph);
  const idDependences = new IdDependences(graph, roots);
  const forms = new AffineExprs(graph);
  const accesses = findAccesses(graph, roots, forms);
  const ports = mergeAccesses(graph, accesses);
  return {
    graph,
    idDependences,
    forms,
    strides: new Strides(graph, forms, idDependences),
    widths: new Widths(graph),
    accesses,
    ports,
    absent: findAbsent(graph, ports),
  };
}
