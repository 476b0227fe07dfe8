import { sumOf } from '../../../support/collections.js';

/** `to` is ready no earlier than `latency` cycles after `from` of `distance` iterations before. */
export interface Edge<Node> {
  from: Node;
  to: Node;
  latency: number;
  distance: number;
}

export interface Recurrence<E> {
  ii: number;
  /** In the order that the value travels. */
  cycle: E[];
}

/** Assumed: a path that is this much too long for its cycles costs a little clock speed, and no cycle. */
const SLACK = 0.1;
/** A cycle that spans more iterations than this may be missed. It would hardly raise the II. */
const MAX_PASSES = 48;

/**
 * The least whole II at which no cycle of dependences needs more time than its iterations give it, with the cycle that
 * sets it. Undefined when an II of 1 will do. Edges within an iteration must come in pipeline order.
 */
export function criticalRecurrence<Node, E extends Edge<Node>>(edges: E[]): Recurrence<E> | undefined {
  let critical: Recurrence<E> | undefined;
  for (;;) {
    const ii = critical?.ii ?? 1;
    const cycle = findLateCycle<Node, E>(edges, ii + SLACK);
    if (!cycle) return critical;
    critical = { ii: Math.max(ii + 1, iiOf(ratioOf(cycle))), cycle };
  }
}

export function iiOf(ratio: number): number {
  return Math.ceil(ratio - SLACK);
}

/** A cycle's latency for each iteration that it spans. */
export function ratioOf(cycle: Edge<unknown>[]): number {
  return sumOf(cycle, ({ latency }) => latency) / sumOf(cycle, ({ distance }) => distance);
}

/** Bellman-Ford for longest paths: a cycle among the edges that last improved each node is one that keeps growing. */
function findLateCycle<Node, E extends Edge<Node>>(edges: E[], period: number): E[] | undefined {
  const times = new Map<Node, number>();
  const causes = new Map<Node, E>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    let improved = false;
    for (const edge of edges) {
      const time = (times.get(edge.from) ?? 0) + edge.latency - period * edge.distance;
      if (time <= (times.get(edge.to) ?? 0) + 1e-6) continue;
      times.set(edge.to, time);
      causes.set(edge.to, edge);
      improved = true;
    }
    const cycle = improved ? cycleAmong(causes) : undefined;
    if (cycle || !improved) return cycle;
  }
  return undefined;
}

function cycleAmong<Node, E extends Edge<Node>>(causes: Map<Node, E>): E[] | undefined {
  const walkOf = new Map<Node, Node>();
  for (const start of causes.keys()) {
    const path: E[] = [];
    let node = start;
    for (let edge = causes.get(node); edge && !walkOf.has(node); edge = causes.get(node)) {
      walkOf.set(node, start);
      path.push(edge);
      node = edge.from;
    }
    if (path.length > 0 && walkOf.get(node) === start) {
      return path.slice(path.findIndex(({ to }) => to === node)).reverse();
    }
  }
  return undefined;
}
