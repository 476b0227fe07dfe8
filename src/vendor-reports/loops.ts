import { asList, asNode, asNumber, asText, childrenOf, type Node, placesOf, textsOf } from './nodes.js';
import type { VendorKernel, VendorLoop } from './types.js';

export type KernelLoops = Pick<VendorKernel, 'style' | 'loops'>;

/** Up to 17.0 the list is flat, and gives each depth. Later it is a tree. */
function flatten(node: Node, depth: number): [Node, number][] {
  const { level } = asNode(asList(asList(node.debug)[0])[0]);
  const inner = asList(node.children).flatMap((child) => flatten(asNode(child), depth + 1));
  return [[node, asNumber(level) ?? depth], ...inner];
}

function stateOf(node: Node, texts: string[]): VendorLoop['state'] {
  const name = asText(node.name);
  if (/Fully unrolled/i.test(name))
    return texts.some((text) => /^Auto-unrolled/.test(text)) ? 'auto-unrolled' : 'unrolled';
  if (/^(?:Coalesced|Fused) loop/.test(name)) return 'coalesced';
  return asList(node.data)[0] === 'Yes' ? 'pipelined' : 'not pipelined';
}

export function isBuilt({ state }: VendorLoop): boolean {
  return state === 'pipelined' || state === 'not pipelined';
}

function loopOf(node: Node, depth: number): VendorLoop {
  const texts = [...textsOf(node), ...asList(node.resources).map((resource) => asText(asNode(resource).name))];
  const state = stateOf(node, texts);
  return {
    places: placesOf(node),
    depth,
    state,
    ii: state === 'pipelined' ? asNumber(asList(node.data)[1]) : undefined,
    innermost: true,
    hasSerialRegion: texts.some((text) => /^Iteration executed serially|^Serial exe/.test(text)),
    threadCapacity: asNumber(texts.find((text) => text.startsWith('Thread capacity'))),
    cause: texts[0]?.trim() ?? '',
  };
}

/** `loops.json`, by kernel. Before 17.0 it names no kernels, and `kernelOfBlock` finds them. */
export function readLoops(root: Node, kernelOfBlock: Map<string, string>): Map<string, KernelLoops> {
  const kernels = new Map<string, KernelLoops>();
  let name = '';
  for (const [node, depth] of childrenOf(root).flatMap((child) => flatten(child, 0))) {
    const [, heading] = /^(?:Kernel|Task|Component): (.*)/.exec(asText(node.name)) ?? [];
    name = heading ?? kernelOfBlock.get(asText(node.name).split(' ').at(-1) ?? '') ?? name;
    const kernel = kernels.get(name) ?? { style: undefined, loops: [] };
    kernels.set(name, kernel);
    if (heading === undefined) kernel.loops.push(loopOf(node, depth));
    else kernel.style = textsOf(node).some((text) => /^ND-?Range/.test(text)) ? 'ndrange' : 'single-work-item';
  }
  for (const { loops } of kernels.values()) {
    const around: VendorLoop[] = [];
    for (const loop of loops) {
      while (around.length > 0 && around[around.length - 1].depth >= loop.depth) around.pop();
      if (!isBuilt(loop)) continue;
      if (around.length > 0) around[around.length - 1].innermost = false;
      around.push(loop);
    }
  }
  return kernels;
}
