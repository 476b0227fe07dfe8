import { execFileSync } from 'node:child_process';
import { HOST_SOURCES, runWell, scenarioHost } from '../test/bridge/support.js';
import { median } from './hosts.js';

const SCENARIO = 'measures_rates';
const RUNS = 3;

const rowsOf = (output: string) =>
  output
    .trim()
    .split('\n')
    .map((line) => line.split('\t'));

/** One C host, under `fpgacl run` and on PoCL. It prints a name and a figure on each line. */
export async function fromC() {
  const env = { ...process.env, OCL_ICD_VENDORS: 'pocl.icd' };
  const [ours, pocl] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    ours.push(rowsOf((await runWell(['--', scenarioHost(), SCENARIO])).stdout));
    pocl.push(rowsOf(execFileSync(scenarioHost(), [SCENARIO], { cwd: HOST_SOURCES, env, encoding: 'utf8' })));
  }
  const figure = (runs, row) =>
    median(runs.map((rows) => Number(rows[row][1]))).toLocaleString('en', { maximumSignificantDigits: 3 });
  return {
    head: ['Measure', 'fpgacl', 'PoCL'],
    rows: ours[0].map(([name], row) => [name, figure(ours, row), figure(pocl, row)]),
  };
}
