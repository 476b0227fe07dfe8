import type { SyntheticRequest } from '../../explore/request.js';

const MAX_VARIANTS = 4096;

export type Setting = string | number;

/** One thing that a sweep varies. */
export interface Axis {
  /** Its key in CSV and JSON. */
  name: string;
  heading: string;
  choices: { setting: Setting; apply(request: SyntheticRequest): SyntheticRequest }[];
}

export interface Point {
  /** One for each axis. */
  settings: Setting[];
  request: SyntheticRequest;
}

export function axisOf<Value>(
  name: string,
  heading: string,
  values: Value[] | undefined,
  change: (value: Value, request: SyntheticRequest) => Partial<SyntheticRequest>,
): Axis[] {
  const choices = values?.map((value) => ({
    setting: typeof value === 'number' ? value : [value].flat().join('x'),
    apply: (request: SyntheticRequest) => ({ ...request, ...change(value, request) }),
  }));
  return choices ? [{ name, heading, choices }] : [];
}

/** Every combination, with the last axis changing fastest. */
export function combine(axes: Axis[], request: SyntheticRequest): Point[] {
  const count = axes.reduce((total, { choices }) => total * choices.length, 1);
  if (count > MAX_VARIANTS) throw new Error(`that makes ${count} variants, and a sweep takes at most ${MAX_VARIANTS}`);
  return axes.reduce<Point[]>(
    (points, { choices }) =>
      points.flatMap((point) =>
        choices.map(({ setting, apply }) => ({
          settings: [...point.settings, setting],
          request: apply(point.request),
        })),
      ),
    [{ settings: [], request }],
  );
}
