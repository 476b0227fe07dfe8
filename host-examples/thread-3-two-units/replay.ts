import type { Timed } from '../bench.js';
import { designOf, type Thread } from '../thread.js';
import { BOARD, queryUnits, timeGroups, timePattern, timeScale } from './host.js';

function logicPercent({ explanation }: Timed): number {
  const { area, available } = designOf(explanation);
  return Math.round((100 * area.alms) / available.alms);
}

/** Such as "0-3 | 4-7". */
function groupsByUnit({ explanation }: Timed): string {
  const ranges = explanation.units.map(({ groups }) =>
    groups.length > 0 ? `${groups[0].group}-${groups.at(-1)?.group}` : 'none',
  );
  return ranges.join(' | ');
}

export const thread: Thread = {
  title: 'Two compute units, 30% slower',
  source: '"Slowdown when increasing the number of compute units", Altera forum',
  board: BOARD,
  replay(open) {
    const first = open('1 unit');
    const one = timeScale(first, 1, 16);
    const two = timeScale(open('2 units'), 2, 16);
    const sameClock = timeScale(open('2 units, same clock'), 2, 16, `-measured-fmax=${one.explanation.clockMhz}`);
    const narrow = timeScale(open('1 unit, float4'), 1, 4);
    const [four, eight] = [4, 8].map((groups) => timeGroups(open(`${groups} groups`), groups));
    const [byId, byModulus] = (['by_id', 'by_modulus'] as const).map((name) => timePattern(open(name), name));
    const percentOfOne = (ns: number): number => (100 * ns) / one.ns;
    return {
      comparisons: [
        {
          what: 'Slowdown with 2 units (stand-in)',
          reported: 'about 30%',
          emulated: percentOfOne(two.ns - one.ns),
          unit: '%',
        },
        { what: '  from memory', emulated: percentOfOne(sameClock.ns - one.ns), unit: '%' },
        { what: '  from the lower clock', emulated: percentOfOne(two.ns - sameClock.ns), unit: '%' },
        { what: 'Logic with 1 unit', reported: 39, emulated: logicPercent(one), unit: '%' },
        { what: 'Logic with 2 units', reported: 54, emulated: logicPercent(two), unit: '%' },
        { what: 'Speed-up from float4 to float16', reported: 'wider helps', emulated: narrow.ns / one.ns, unit: 'x' },
        { what: 'CL_DEVICE_MAX_COMPUTE_UNITS', reported: 1, emulated: queryUnits(first) },
        { what: '8 groups, on unit 0 | unit 1', reported: '0-3 | 4-7', emulated: groupsByUnit(eight) },
        { what: '4 groups, on unit 0 | unit 1', reported: '0-3 | none', emulated: groupsByUnit(four) },
        { what: 'Time of 8 groups against 4', emulated: eight.ns / four.ns, unit: 'x' },
        {
          what: 'Time by a small modulus against by id',
          reported: 'worse',
          emulated: byModulus.ns / byId.ns,
          unit: 'x',
        },
      ],
      reasons: [
        {
          ours: false,
          text:
            'Each unit has load and store units of its own, and streams in different regions break DRAM locality, ' +
            'where wider accesses coalesce. The first unit gets four work-groups before the second gets one.',
        },
        {
          ours: true,
          text:
            'The kernel was not posted, so these are stand-ins, and how close their figures come is partly our ' +
            'choice of kernel. With twice the streams, more bursts wait for a bank that another stream is using.',
        },
      ],
    };
  },
};
