import type { Kernel } from '../ir/types.js';
import { type Access, findAccesses } from './accesses.js';
import { AffineExprs } from './affine.js';
import { KernelGraph } from './graph.js';
import { IdDependences } from './id-dependence.js';
import { UnderlyingObjects } from './pointers.js';
import { Strides } from './strides.js';

/** What can be known about a kernel's code, whatever runs it. */
export interface KernelAnalysis {
  graph: KernelGraph;
  objects: UnderlyingObjects;
  idDependences: IdDependences;
  forms: AffineExprs;
  strides: Strides;
  /** One for each instruction and pointer, in pipeline order. */
  accesses: Access[];
}

const analyses = new WeakMap<Kernel, KernelAnalysis>();

/** The design and the executor share one analysis of each kernel. */
export function analyseKernel(kernel: Kernel): KernelAnalysis {
  const known = analyses.get(kernel);
  if (known) return known;
  const graph = new KernelGraph(kernel);
  const objects = new UnderlyingObjects(kernel);
  const idDependences = new IdDependences(graph, objects);
  const forms = new AffineExprs(graph);
  const strides = new Strides(graph, forms, idDependences);
  const analysis = { graph, objects, idDependences, forms, strides, accesses: findAccesses(graph, objects, forms) };
  analyses.set(kernel, analysis);
  return analysis;
}
