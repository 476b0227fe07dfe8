import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { GROUPS, listTests, PIGLIT, type PiglitTest, resultOf } from './piglit.js';
import { openEmulator, openPeer } from './targets.js';

/** What a whole run must reach. PoCL 3.1 passes 642 program files, and this is 95% of that. */
const MIN_PASSES = { 'API and custom programs': 38, 'program files': 610 };

/** One of each kind of test, all of which pass. */
const SAMPLE = [
  'cl-api-build-program',
  'cl-api-create-buffer',
  'cl-api-enqueue-copy-buffer-rect',
  'cl-api-enqueue-map-buffer',
  'cl-api-get-context-info',
  'cl-api-get-mem-object-info',
  'cl-api-link-program',
  'cl-api-retain_release-event',
  'cl-custom-run-simple-kernel',
  'cl-custom-buffer-flags',
  'tests/cl/program/build/fail/increment-float.cl',
  'tests/cl/program/execute/builtin/atomic/atomic_add-local.cl',
  'tests/cl/program/execute/calls-struct.cl',
  'tests/cl/program/execute/local-memory.cl',
  'generated_tests/cl/builtin/int/builtin-short-mad_sat-1.0.generated.cl',
  'generated_tests/cl/builtin/math/builtin-float-sin-1.0.generated.cl',
  'generated_tests/cl/vstore/vstore_half-float-global.cl',
];

interface Options {
  sample?: boolean;
  peer?: string;
  results?: string;
  resume?: boolean;
  verbose?: boolean;
}

type Results = Record<string, string>;

async function runTests(tests: PiglitTest[], results: Results, options: Options): Promise<void> {
  const target = options.peer ? openPeer(options.peer) : await openEmulator();
  for (const [index, { name, command }] of tests.entries()) {
    const startMs = performance.now();
    const { stdout, stderr } = await target.run(command);
    results[name] = resultOf(stdout);
    const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
    console.log(`[${index + 1}/${tests.length}] ${results[name].padEnd(5)} ${name} (${seconds} s)`);
    if (options.verbose && results[name] !== 'pass') console.log(stdout + stderr);
    if (options.results) writeFileSync(options.results, JSON.stringify(results, null, 1));
  }
  await target.close();
}

/** Prints the counts, and gives whether they are good enough. A skip is no pass. */
function summarise(tests: PiglitTest[], results: Results, whole: boolean): boolean {
  const verdicts = GROUPS.map((group) => {
    const outcomes = tests.filter((test) => test.group === group).map(({ name }) => results[name]);
    const count = (result: string): number => outcomes.filter((outcome) => outcome === result).length;
    const others = [...new Set(outcomes)].filter((result) => result !== 'pass');
    const rest = others.map((result) => `, ${count(result)} ${result}`).join('');
    if (outcomes.length > 0) console.log(`${group}: ${count('pass')} of ${outcomes.length} pass${rest}`);
    return count('pass') >= (whole ? MIN_PASSES[group] : outcomes.length);
  });
  return verdicts.every(Boolean);
}

async function main(filter: string | undefined, options: Options, command: Command): Promise<void> {
  if (!existsSync(PIGLIT)) command.error(`${PIGLIT} is missing: install the package piglit, or set PIGLIT_DIR`);
  const tests = listTests().filter(
    ({ name }) => (!options.sample || SAMPLE.includes(name)) && new RegExp(filter ?? '').test(name),
  );
  if (tests.length === 0) command.error(`no test matches ${filter}`);
  const results: Results =
    options.results && existsSync(options.results) ? JSON.parse(readFileSync(options.results, 'utf8')) : {};
  const due = tests.filter(({ name }) => !options.resume || results[name] !== 'pass');
  await runTests(due, results, options);
  if (!summarise(tests, results, !filter && !options.sample)) process.exitCode = 1;
}

await new Command('npm run conformance --')
  .description("Runs piglit's OpenCL tests on the standard driver.")
  .argument('[filter]', 'a regular expression for the names of the tests to run')
  .option('--sample', 'run a few tests of each kind, all of which must pass')
  .addOption(new Option('--peer <name>', 'test another implementation instead').choices(['pocl']))
  .option('--results <file>', "keep each test's result in this JSON file")
  .option('--resume', 'leave out the tests that have passed according to that file')
  .option('--verbose', 'show the output of tests that do not pass')
  .action(main)
  .parseAsync();
