import { bitWidth, type Node, type NodeOf } from '../../lower/scalar-ir.js';
import { emitScalarNode } from '../scalar-nodes.js';
import { emitComputation, valueType } from '../scalar-operations.js';
import { emitLoad, emitLocate, emitStore } from './accesses.js';
import type { Bundle } from './bundle.js';
import { isUniform } from './shapes.js';
import { pushComputedPart } from './vector-operations.js';
import { VECTOR_BYTES } from './vectors.js';

/** Emits a node for all lanes of a bundle. */
export function emitWideNode(bundle: Bundle, node: Node): void {
  const shape = bundle.shapes.of(node);
  if (node.op === 'checkedAddress' && !isUniform(shape)) emitLocate(bundle, node);
  else if (shape) emitScalarNode(bundle.fn, node, () => bundle.blame());
  else if (node.op === 'load') emitLoad(bundle, node);
  else if (node.op === 'store') emitStore(bundle, node);
  else if (node.op === 'math') emitMathCall(bundle, node);
  else bundle.define(node, (part) => pushComputedPart(bundle, node, part));
}

/** Calls the library once for each lane that needs it. */
function emitMathCall(bundle: Bundle, call: NodeOf<'math'>): void {
  const { code, fn } = bundle;
  const placeOf = (index: number): number => bundle.kernel.layout.scratch + index * bundle.lanes * 8;
  const [needed] = call.args;
  const result = placeOf(0);
  const operands = call.args.map((arg, index) => () => bundle.pushSpilled(arg.type, placeOf(index)));
  bundle.define(call, () => code.constant('v128', 0n));
  const pushLanes = (): void => {
    bundle.pushBits(needed);
    code.get(bundle.mask).op('i32.and');
  };
  pushLanes();
  code.if(() => {
    for (const [index, arg] of call.args.entries()) if (index > 0) bundle.spill(arg, placeOf(index));
    bundle.forEachLane(() => {
      bundle.pushLaneAddress(bitWidth(call.type) / 8);
      emitComputation(code, bundle.imports, call, operands);
      code.access(`${valueType(call.type)}.store`, result);
    }, pushLanes);
    bundle.define(call, (part) => fn.read(result + part * VECTOR_BYTES, 'v128'));
  });
}
