import { maxBy } from '../../support/collections.js';
import type { Knob } from './knobs.js';

/** The index of a choice for each knob. */
export type Point = readonly number[];

/** The cost of each point, or Infinity for one that cannot be used or that the budget no longer covers. */
export type Costs = (points: Point[]) => Promise<number[]>;

/** A move must gain this share, so that the search does not follow noise. */
const MIN_GAIN = 0.01;
/** The steps by which one knob goes up and another down, which leave the hardware about as large. */
const EXCHANGES = [
  [1, -1],
  [2, -2],
];

function within({ choices }: Knob, indices: number[]): number[] {
  return [...new Set(indices.map((index) => Math.max(0, Math.min(index, choices.length - 1))))];
}

/** Two steps up get past a factor too small to pay for itself, and the top is often a loop unrolled away. */
function nearChoices(knob: Knob, at: number): number[] {
  const top = knob.means === 'units' || knob.choices.length > 7 ? [] : [Infinity];
  const near = knob.copies ? within(knob, [at + 2, at + 1, ...top, at - 1]) : [...knob.choices.keys()];
  return near.filter((index) => index !== at);
}

function singleMoves(knobs: Knob[], point: Point): Point[][] {
  return knobs.map((knob, at) => nearChoices(knob, point[at]).map((choice) => point.with(at, choice)));
}

/** When the chip is full, or one knob pays only with another, two must move at once. */
function pairedMoves(knobs: Knob[], point: Point): Point[] {
  const scaling = [...knobs.keys()].filter((at) => knobs[at].copies || knobs[at].means === 'macros');
  const moved = (up: number, other: number, [raise, change]: number[]): Point[] => {
    const [raised, changed] = [point[up] + raise, point[other] + change];
    return knobs[up].choices[raised] && knobs[other].choices[changed]
      ? [point.with(up, raised).with(other, changed)]
      : [];
  };
  return scaling.flatMap((up) =>
    scaling.flatMap((other) => {
      if (other === up) return [];
      const shareKernel = (knobs[up].kernel ?? knobs[other].kernel) === (knobs[other].kernel ?? knobs[up].kernel);
      return [...EXCHANGES, ...(shareKernel && other < up ? [[1, 1]] : [])].flatMap((steps) => moved(up, other, steps));
    }),
  );
}

/** Climbs from a point to one that no move improves. Each round's points are tried at once, so cores change nothing but the time. */
async function descend(knobs: Knob[], start: Point, costs: Costs): Promise<Point> {
  let best = { point: start, cost: (await costs([start]))[0] };
  const rate = async (points: Point[]): Promise<(typeof best)[]> =>
    (await costs(points)).map((cost, at) => ({ point: points[at], cost }));
  const gains = ({ cost }: typeof best): boolean => cost < best.cost * (1 - MIN_GAIN);
  for (;;) {
    const from = best.point;
    let better = (await rate(singleMoves(knobs, from).flat())).filter(gains).sort((a, b) => a.cost - b.cost);
    // Moves of different knobs often add up, as in kernels that run one after another.
    const together = from.map((choice, at) => better.find(({ point }) => point[at] !== choice)?.point[at] ?? choice);
    better = [...better, ...(await rate(better.length > 0 ? [together] : pairedMoves(knobs, from))).filter(gains)];
    if (better.length === 0) return from;
    best = maxBy(better, ({ cost }) => -cost);
  }
}

/** `restrict` and relaxed floats cost no hardware and often pay only once a loop is unrolled, so they start out on. */
export async function search(knobs: Knob[], costs: Costs): Promise<Point> {
  const written = knobs.map(({ initial }) => initial);
  const enabled = knobs.map(({ means, initial }) => (means === 'restrict' || means === 'floats' ? 1 : initial));
  const [writtenCost, enabledCost] = await costs([written, enabled]);
  const found = await descend(knobs, Number.isFinite(enabledCost) ? enabled : written, costs);
  return (await costs([found]))[0] < writtenCost ? found : written;
}

/** Undoes or lessens each change that the result does not need, as each is something to read, or a promise to keep. */
export async function simplify(knobs: Knob[], start: Point, costs: Costs): Promise<Point> {
  const limit = (await costs([start]))[0] * (1 + MIN_GAIN);
  for (let point = start; ; ) {
    const undone = knobs.flatMap(({ initial }, at) => (point[at] === initial ? [] : [point.with(at, initial)]));
    const smaller = knobs.flatMap(({ initial, copies }, at) =>
      copies && point[at] > initial ? [point.with(at, point[at] - 1)] : [],
    );
    const candidates = [...undone, ...smaller];
    const results = await costs(candidates);
    const simpler = candidates.find((_, at) => results[at] <= limit);
    if (!simpler) return point;
    point = simpler;
  }
}
