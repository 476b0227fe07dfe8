import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, parse } from 'node:path';
import type { Command } from 'commander';
import { parseBuildOptions } from '../../compiler/build-options.js';
import { RTL_LATENCY } from '../../compiler/ir/notes.js';
import { Cursor } from '../../compiler/ir/text/cursor.js';
import { Metadata } from '../../compiler/ir/text/metadata.js';
import { ModuleText } from '../../compiler/ir/text/module.js';
import { encodeLibrary, readLibrary } from '../../compiler/libraries/library-file.js';
import { decodeImage, encodeImage } from '../../runtime/binary/format.js';
import { compileRtlSpecification } from '../aoc/rtl-specification.js';

function write(path: string, contents: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}

function packageRtl(specification: string, output: string, board: string): void {
  const { ir, log } = compileRtlSpecification(specification, parseBuildOptions());
  if (log) console.error(log.trimEnd());
  write(output, encodeImage({ kind: 'library', board, options: '', source: '', sourceName: specification, ir }));
}

function objectIn(path: string): string {
  const { kind, ir } = decodeImage(readFileSync(path), 'BOARD', false);
  if (kind === 'executable') throw new Error(`${path} is a finished image. Make an object with "aoc -c"`);
  return ir;
}

function list(path: string): void {
  const module = new ModuleText(readLibrary(path));
  for (const { name, header } of module.functions.values()) {
    const latency = new Cursor(header).trailing(RTL_LATENCY);
    const kind = latency ? `RTL, latency ${new Metadata(module.metadata).numbers(latency)[0]}` : 'OpenCL';
    if (!header.startsWith('define internal ')) console.log(`${name} (${kind})`);
  }
}

export function registerLibraryCommands(aocl: Command, boardName: () => string): void {
  const library = aocl.command('library').description('make or list a library of helper and RTL functions');
  library
    .command('hdl-comp-pkg <specification>')
    .description("package an RTL module's XML and C model as an object, as aoc -c does")
    .option('-o <file>', 'the object to write')
    .action((path: string, { o = `${parse(path).name}.aoco` }) => packageRtl(path, o, boardName()));
  library
    .command('create <words...>')
    .description('join objects into a library')
    .usage('[-o FILE] [-name NAME] [-vendor VENDOR] [-version VERSION] OBJECT...')
    .allowUnknownOption()
    .action((words: string[]) => {
      const flags = new Map<string, string | undefined>();
      const objects: string[] = [];
      for (let word = words.shift(); word !== undefined; word = words.shift()) {
        if (/^--?(?:o|name|vendor|version)$/.test(word)) flags.set(word.replace(/^-+/, ''), words.shift());
        else if (word.startsWith('-')) throw new Error(`library create has no option ${word}`);
        else objects.push(word);
      }
      if (objects.length === 0) throw new Error('library create needs an .aoco file');
      const output = flags.get('o') ?? `${flags.get('name') ?? parse(objects[0]).name}.aoclib`;
      write(output, encodeLibrary(objects.map(objectIn)));
    });
  library.command('list <library>').description("show a library's functions").action(list);
}
