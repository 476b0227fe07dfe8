import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, extname, parse, resolve } from 'node:path';
import type { Command } from 'commander';
import { assumptionsOf, type FpgaBoard } from '../boards/board.js';
import { DEFAULT_BOARD, listBoards, loadBoard, locateBoard } from '../boards/catalog.js';
import { type BuildOptions, parseCompilerArguments } from '../compiler/build-options.js';
import { CompileError } from '../compiler/compile-error.js';
import { summariseDesign } from '../diagnostics/explain/design.js';
import { DesignError } from '../model/design/errors.js';
import { formatReport } from '../model/design/report.js';
import type { Design } from '../model/design/types.js';
import { encodeImage } from '../runtime/binary/format.js';
import { compileOffline } from './aoc/offline-build.js';
import { print } from './output.js';

const FLAGS_HELP = `
Flags may be written as in new releases (-board=B) or old ones (--board B).
  -board=B              a board's name or file (default: FPGACL_BOARD, or ${DEFAULT_BOARD})
  -board-package=FOLDER the board support package that holds the board's board_spec.xml
  -o FILE               the image to write (default: the first input's name, here)
  -report               print area, clock, loops, and memory ports
  -D NAME[=VALUE], -I FOLDER
  -measured-fmax=MHZ    pin the kernel clock instead of estimating it
  -fp-relaxed, -fpc     reorder floating-point sums; drop rounding between operations
  -no-interleaving=M    let the host choose each buffer's memory bank
  -const-cache-bytes=N  the size of the cache for __constant arguments
  -c, -rtl              stop at an .aoco or .aocr file, which can be an input later
  -march=emulator       build even a design that does not fit
  -W, -Werror           hide warnings; make them errors
  -list-boards, -version
  --json                print the design, the list of boards or the version as JSON
The vendor's flags for placement and timing closure, such as -seed and -clock, are accepted and change nothing.

Example:
  fpgacl aoc vector_add.cl -board=de10_standard_sharedonly -o bin/vector_add.aocx -report`;

export function register(program: Command): void {
  program
    .command('aoc')
    .description("compile kernels to an .aocx image, with the flags of the vendor's offline compiler")
    .usage('FILE... [flags]')
    .argument('[files and flags...]')
    .allowUnknownOption()
    .addHelpText('after', FLAGS_HELP)
    .action((words: string[], _, command: Command) => {
      const json = words.includes('--json');
      const { options, inputs } = parseCompilerArguments(words.filter((word) => word !== '--json'));
      if (options.flags.has('help')) command.help();
      else if (options.flags.has('list-boards')) printBoards(json);
      else if (options.flags.has('version')) printVersion(boardOf(options), program, json);
      else build(inputs, options, json);
    });
}

function boardOf({ flags }: BuildOptions): FpgaBoard {
  const [root, name] = [flags.get('board-package'), flags.get('board')];
  const found = locateBoard(root ? `${root}:${name ?? ''}` : (name ?? (process.env.FPGACL_BOARD || DEFAULT_BOARD)));
  const board = loadBoard(found);
  if (extname(found) === '.xml' && !flags.has('q'))
    for (const line of assumptionsOf(board)) console.error(`${found}: note: ${line}`);
  if (board.kind === 'gpu')
    throw new Error(`${board.name} is a GPU, which has no offline compiler. Choose an FPGA with -board`);
  return board;
}

function printBoards(json: boolean): void {
  const names = listBoards().flatMap(({ kind, name }) => (kind === 'fpga' ? name : []));
  print({ json }, names, () => ['Board list:', ...names].join('\n  '));
}

function printVersion({ sdkVersion }: FpgaBoard, program: Command, json: boolean): void {
  const version = program.version();
  const title = `fpgacl ${version}, standing in for the offline compiler of the Intel FPGA SDK for OpenCL`;
  print({ json }, { version, sdkVersion }, () => `${title}\nVersion ${sdkVersion}`);
}

function outputPathOf(inputs: string[], { flags }: BuildOptions): string {
  const stage = flags.has('rtl') ? '.aocr' : '.aocx';
  const extension = flags.has('c') ? '.aoco' : stage;
  const named = flags.get('o');
  if (named?.endsWith('/')) throw new Error(`-o takes a file, and ${named} is a folder`);
  const path = named && extname(named) ? named : (named ?? parse(inputs[0]).name) + extension;
  if (extname(path) === '.cl' || inputs.some((input) => resolve(input) === resolve(path))) {
    throw new Error(`the output ${path} would overwrite a source. Name another file with -o`);
  }
  return path;
}

function build(inputs: string[], options: BuildOptions, json: boolean): void {
  if (inputs.length === 0) throw new Error('aoc needs a .cl file. See "fpgacl aoc --help"');
  const board = boardOf(options);
  const output = outputPathOf(inputs, options);
  const report = options.flags.has('report');
  const show = (design: Design | undefined, written: string | null): void => {
    if (!design || !(json || report)) return;
    print({ json }, { output: written, ...summariseDesign(design, board, []) }, () => formatReport(design));
  };
  try {
    const { image, design, log } = compileOffline(inputs, options, board, json || report);
    if (log) console.error(log);
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, encodeImage(image));
    show(design, output);
    if (!json && !options.flags.has('q')) console.log(`${report ? '\n' : ''}aoc: wrote ${output} for ${board.name}`);
  } catch (error) {
    if (!(error instanceof CompileError || error instanceof DesignError)) throw error;
    if (error instanceof DesignError) show(error.oversized, null);
    // Editors and build tools look for lines that start with the file's name.
    console.error(error.message.trimEnd());
    process.exitCode = 1;
  }
}
