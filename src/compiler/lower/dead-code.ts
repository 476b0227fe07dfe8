import { hasEffect, type Node, type ScalarBlock } from './scalar-ir.js';

/** Taking vectors apart and expanding built-ins leaves many scalars that nothing uses. */
export function removeDeadNodes(blocks: ScalarBlock[]): void {
  const live = new Set<Node>();
  for (const { nodes, terminator } of blocks) {
    for (const node of nodes) if (hasEffect(node)) live.add(node);
    if (terminator.kind === 'branch') live.add(terminator.condition);
  }
  for (const node of live) for (const arg of node.args) live.add(arg);
  for (const block of blocks) {
    block.phis = block.phis.filter((phi) => live.has(phi));
    block.nodes = block.nodes.filter((node) => live.has(node));
  }
}
