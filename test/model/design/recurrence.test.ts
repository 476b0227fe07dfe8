import assert from 'node:assert/strict';
import fc from 'fast-check';
import { criticalRecurrence, type Edge } from '#src/model/design/scheduling/recurrence.js';

/** The greatest latency for each iteration over all simple cycles, by trying every one. */
function worstRatio(edges: Edge<number>[]): number {
  const extend = (start: number, at: number, seen: number[], latency: number, distance: number): number[] =>
    edges
      .filter(({ from, to }) => from === at && !seen.includes(to))
      .flatMap((edge) => {
        const totals = [latency + edge.latency, distance + edge.distance] as const;
        return edge.to === start ? totals[0] / totals[1] : extend(start, edge.to, [...seen, edge.to], ...totals);
      });
  return Math.max(0, ...edges.flatMap(({ from }) => extend(from, from, [], 0, 0)));
}

describe('criticalRecurrence', () => {
  it('agrees with a search of every cycle', () => {
    const node = fc.nat(5);
    const edge = fc
      .record({ from: node, to: node, latency: fc.nat(40), distance: fc.nat(1) })
      .map((drawn) => (drawn.from < drawn.to ? drawn : { ...drawn, distance: 1 }));
    const property = fc.property(fc.array(edge, { maxLength: 12 }), (drawn) => {
      const edges = drawn.toSorted((a, b) => a.to - b.to);
      assert.equal(criticalRecurrence(edges)?.ii ?? 1, Math.max(1, Math.ceil(worstRatio(edges))));
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });
});
