import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { renderHtml } from '../diagnostics/report/html.js';
import { requireWritable } from '../diagnostics/writable.js';
import { addLaunchOptions, parseSizes, requestOf, type SyntheticOptions } from '../explore/request.js';
import { runSyntheticLaunch } from '../explore/synthetic-launch.js';
import { explanationText } from '../explore/text.js';
import { print } from './output.js';

interface ExplainOptions extends SyntheticOptions {
  launch?: boolean;
  local?: number[];
}

function explain(words: string[], options: ExplainOptions): void {
  requireWritable(options.report);
  const { launch, global, local, offset, arg, length } = options;
  const launches = [launch, global, local, offset, arg, length].some((option) => option !== undefined);
  const { result, runData } = runSyntheticLaunch({ ...requestOf(words, options), local, launch: launches });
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
