/**
 * A shift register costs hardware nothing, but followed to the letter it moves thousands of values in each iteration.
 * Each long stretch between two taps becomes a ring in private memory instead, with one load and one store.
 */
import type { Builder } from './builder.js';
import { bitWidth, type Node, type ScalarBlock } from './scalar-ir.js';
import type { WorkspaceLayout } from './workspace-layout.js';

const MIN_RING_LENGTH = 16;

export function ringDelayLines(blocks: ScalarBlock[], build: Builder, layout: WorkspaceLayout): void {
  const headers = blocks.filter(
    ({ steps, phis, predecessors }) => steps > 0 && predecessors.length === 2 && phis.length > MIN_RING_LENGTH,
  );
  if (headers.length === 0) return;
  const uses = countUses(blocks);
  for (const header of headers) {
    // Blocks are lowered in order, so the edge from outside the loop was linked first.
    const passesOn = (phi: Node): boolean => phi.op === 'phi' && phi.block === header && startsAtZero(phi);
    const isHidden = (phi: Node): boolean => passesOn(phi) && uses.get(phi) === 1;
    const fed = new Set(header.phis.filter(passesOn).map((phi) => phi.args[1]));
    const taps = header.phis.filter((phi) => passesOn(phi) && !(isHidden(phi) && fed.has(phi)));
    const lines = taps.map((tap) => {
      let source = tap.args[1];
      let length = 1;
      for (; isHidden(source); length++) source = source.args[1];
      return { tap, source, length };
    });
    for (const { tap, source, length } of lines) {
      if (length >= MIN_RING_LENGTH) replaceWithRing(build, layout, header, tap, source, length);
    }
  }
}

function startsAtZero({ args: [first], type }: Node): boolean {
  return first.op === 'constant' && first.bits === 0n && type !== 'bool';
}

function countUses(blocks: ScalarBlock[]): Map<Node, number> {
  const uses = new Map<Node, number>();
  for (const { phis, nodes, terminator } of blocks) {
    const used = [...phis, ...nodes].flatMap(({ args }) => args);
    if (terminator.kind === 'branch') used.push(terminator.condition);
    for (const node of used) uses.set(node, (uses.get(node) ?? 0) + 1);
  }
  return uses;
}

/** `tap` is what `source` was `length` iterations ago. It stays a phi, fed from a ring that holds the rest. */
function replaceWithRing(
  build: Builder,
  layout: WorkspaceLayout,
  header: ScalarBlock,
  tap: Node,
  source: Node,
  length: number,
): void {
  const field = { type: tap.type, offset: 0, bytes: bitWidth(tap.type) / 8 };
  const ringBytes = (length - 1) * field.bytes;
  const start = layout.reservePrivate(ringBytes);
  const word = (value: number): Node => build.constant('i32', value);
  const add = (left: Node, right: Node): Node => build.append({ op: 'binary', operator: 'add' }, 'i32', [left, right]);
  const frame = build.leaf({ op: 'frame' }, 'i32');
  const [outside, latch] = header.predecessors;

  build.block = outside;
  build.append({ op: 'fill' }, 'i32', [add(frame, word(start)), word(0), word(ringBytes)]);
  build.block = header;
  const position = build.append({ op: 'phi' }, 'i32', [word(start)]);
  build.block = latch;
  const address = add(frame, position);
  tap.args[1] = build.append({ op: 'load', field }, tap.type, [address]);
  build.append({ op: 'store', fields: [field] }, 'i32', [address, source]);
  const next = add(position, word(field.bytes));
  const wraps = build.append({ op: 'compare', operator: 'eq' }, 'bool', [next, word(start + ringBytes)]);
  position.args.push(build.append({ op: 'select' }, 'i32', [wraps, word(start), next]));
}
