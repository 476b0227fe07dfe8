import { loadAddon } from '#src/support/addon-loader.js';
import { kernelCases, SOURCE } from './cases.js';
import { openBoard, runOnFpgacl, timed } from './hosts.js';

/** The time in the simulation, for a first launch and for its repeats. */
export function simulation(): { head: string[]; rows: string[][] } {
  const addon = loadAddon() as { simulate(spec: unknown): unknown };
  const { simulate } = addon;
  let times: number[] = [];
  addon.simulate = (spec) => {
    let result: unknown;
    times.push(
      timed(() => {
        result = simulate(spec);
      }),
    );
    return result;
  };
  const board = openBoard(SOURCE);
  const rows = kernelCases().map((kernelCase) => {
    times = [];
    runOnFpgacl(board, kernelCase, 5);
    return [kernelCase.name, times[0].toFixed(1), String(times.length)];
  });
  board.runtime.dispose();
  return { head: ['Kernel', 'Simulation, ms', 'Simulations in 5 launches'], rows };
}
