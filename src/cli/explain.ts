import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { renderHtml } from '../diagnostics/report/html.js';
import { requireWritable } from '../diagnostics/writable.js';
import { runSyntheticLaunch, type SyntheticLaunch } from '../explore/synthetic-launch.js';
import { explanationText } from './explain-text.js';
import { addLaunchOptions, commandRequest, failureText, type LaunchOptions, parseSizes } from './launch-options.js';
import { print } from './output.js';

interface ExplainOptions extends LaunchOptions {
  launch?: boolean;
  local?: number[];
}

function run(words: string[], options: ExplainOptions): SyntheticLaunch {
  try {
    return runSyntheticLaunch(commandRequest(words, options, options.local, options.launch));
  } catch (cause) {
    throw new Error(failureText(cause), { cause });
  }
}

function explain(words: string[], options: ExplainOptions): void {
  requireWritable(options.report);
  const { result, runData } = run(words, options);
  for (const warning of result.warnings) console.error(warning);
  print(options, result, () => explanationText(result));
  if (options.report && runData) {
    const title = `${result.file} on ${result.board}`;
    writeFileSync(options.report, renderHtml({ title, overview: [], runs: [runData] }));
  }
  if (result.misfit) {
    console.error(`fpgacl: ${result.misfit}`);
    process.exitCode = 1;
  }
}

export function register(program: Command): void {
  const command = program
    .command('explain')
    .description('show what a kernel file asks for, what is built and used, and where the time of a launch goes')
    .option('--board <board>', "a board's name or file")
    .option('--launch', 'launch each kernel, as any size or argument also does')
    .option('--local <size>', 'the local size, such as 64 or 16x16', (text) => parseSizes(text));
  addLaunchOptions(command).action(explain);
}
