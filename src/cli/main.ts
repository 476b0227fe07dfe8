#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';

const COMMANDS = ['threads', 'boards', 'info', 'aoc', 'explain', 'run', 'sweep', 'tune', 'compare'];

async function buildProgram(requested: string | undefined): Promise<Command> {
  const { version, description } = createRequire(import.meta.url)('fpgacl/package.json');
  const program = new Command('fpgacl').description(description).version(version).enablePositionalOptions();
  // Only help and misspellings need every command, and loading one is much quicker.
  for (const name of requested && COMMANDS.includes(requested) ? [requested] : COMMANDS) {
    const command: { register(program: Command): void } = await import(`./${name}.js`);
    command.register(program);
  }
  return program;
}

function fail(error: unknown): never {
  const message = error instanceof Error ? error.message : String(error);
  console.error(process.env.FPGACL_DEBUG ? error : `fpgacl: ${message.trimEnd()}`);
  process.exit(1);
}

// A reader such as `head` may leave early, which is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? process.exit() : fail(error)));
}
process.on('uncaughtException', fail);

await buildProgram(process.argv[2])
  .then((program) => program.parseAsync())
  .catch(fail);
