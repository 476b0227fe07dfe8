import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, type Command } from 'commander';
import { decodeImage } from '../../runtime/binary/format.js';
import { projectFolderOf } from '../aoc/project-folder.js';

/** What an image holds, by the names of the sections in the vendor's files. */
function sectionsOf(path: string): Map<string, string> {
  const { board, options, source } = decodeImage(readFileSync(path), 'BOARD', false);
  return new Map([
    ['.acl.board', board],
    ['.acl.compileoptions', options],
    ['.acl.compilation_env', `INPUT_ARGS=-board=${board} ${options}`],
    ['.acl.source', source],
  ]);
}

function binedit(path: string, action: string, name = '', target?: string): void {
  const sections = sectionsOf(path);
  const section = sections.get(name);
  if (action === 'list')
    for (const [name, text] of sections) console.log(`  ${name}, ${Buffer.byteLength(text)} bytes`);
  else if (action === 'exists') process.exitCode = section === undefined ? 1 : 0;
  else if (section === undefined)
    throw new Error(`${path} has no section "${name}", only ${[...sections.keys()].join(', ')}`);
  else if (action === 'get' && target) writeFileSync(target, section);
  else process.stdout.write(section);
}

function report(image: string): void {
  const page = join(projectFolderOf(image), 'reports', 'report.html');
  if (!existsSync(page)) throw new Error(`there is no ${page}. aoc writes it beside its output`);
  console.log(`The design's report is ${page}. "fpgacl run --report FILE" writes one of a run.`);
}

export function registerImageCommands(aocl: Command): void {
  aocl
    .command('env <image>')
    .description('how an image was built')
    .action((image: string) => console.log(sectionsOf(image).get('.acl.compilation_env')));
  aocl
    .command('binedit <image>')
    .description("read an image's sections")
    .addArgument(new Argument('<action>').choices(['list', 'print', 'get', 'exists']))
    .arguments('[section] [file]')
    .action(binedit);
  aocl.command('report <image>').description("find an image's report").allowExcessArguments().action(report);
}
