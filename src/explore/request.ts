import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_BOARD } from '../boards/catalog.js';
import { parseCompilerArguments } from '../compiler/build-options.js';

/** Changes that a sweep makes to the kernels. What is left out stays as the source has it. */
export interface Variant {
  simd?: number;
  computeUnits?: number;
  unroll?: number;
}

/** One build of a kernel file, and perhaps a launch without a host. Plain data, so that a worker can be given it. */
export interface SyntheticRequest extends Variant {
  board: string;
  /** The compiler's command line: the file and the build options. */
  words: string[];
  kernel?: string;
  launch: boolean;
  global?: number[];
  local?: number[];
  offset?: number[];
  /** From `--arg` and `--length`, by `name` or `kernel.name`. */
  values: Map<string, string>;
  lengths: Map<string, string>;
  /** By kernel, in place of the default global size or size of the problem. */
  sizes?: Map<string, number[]>;
  /** By `kernel.name`, in place of a guess at a scalar. */
  guessed?: Map<string, string>;
  /** Whether to gather what the HTML report shows. */
  withReport: boolean;
  threads?: number;
}

export interface SyntheticOptions {
  board?: string;
  kernel?: string;
  global?: number[];
  offset?: number[];
  arg?: Map<string, string>;
  length?: Map<string, string>;
  json?: boolean;
  report?: string;
}

export function wholeNumber(text: string, least = 1): number {
  if (/^\d+$/.test(text.trim()) && Number.isSafeInteger(Number(text)) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`'${text}' is not a whole number of at least ${least}.`);
}

/** Reads `1024`, `512x512` or `512,512`. */
export function parseSizes(text: string, least = 1): number[] {
  const sizes = text.split(/[x,]/).map((size) => wholeNumber(size, least));
  if (sizes.length > 3) throw new InvalidArgumentError('A range has at most three dimensions.');
  return sizes;
}

export function collectAssignment(text: string, earlier = new Map<string, string>()): Map<string, string> {
  const [, name, value] = /^([\w.]+)=(.+)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return earlier.set(name, value);
}

/** The arguments and options that `explain` and `sweep` share. Options that they do not know go to the compiler. */
export function addLaunchOptions(command: Command): Command {
  return command
    .usage('<kernel.cl> [options] [-D NAME=VALUE] [-I FOLDER] [aoc options]')
    .argument('[words...]')
    .allowUnknownOption()
    .option('--kernel <name>', 'only this kernel of the file')
    .option('--global <size>', 'the global size, such as 4096 or 512x512', (text) => parseSizes(text))
    .option('--offset <size>', 'the global offset', (text) => parseSizes(text, 0))
    .option('--arg <name=value>', "a scalar, or a buffer's contents: numbers, random, ramp or @FILE", collectAssignment)
    .option('--length <name=count>', 'the elements in a buffer or __local argument', collectAssignment)
    .option('--json', 'print JSON')
    .option('--report <file>', 'also write an HTML report');
}

export function fileOf(words: readonly string[]): string {
  const { inputs } = parseCompilerArguments(words);
  const image = inputs.find((input) => /\.aoc[xor]$/.test(input));
  if (image) throw new Error(`${image} is already compiled. Name the .cl file that it was built from`);
  if (inputs.length === 1) return inputs[0];
  throw new Error(inputs.length === 0 ? 'name a .cl file' : `name one .cl file, not ${inputs.join(' and ')}`);
}

export function requestOf(words: string[], options: SyntheticOptions): Omit<SyntheticRequest, 'launch'> {
  const vendorBoard = parseCompilerArguments(words).options.flags.get('board');
  return {
    board: options.board ?? vendorBoard ?? (process.env.FPGACL_BOARD || DEFAULT_BOARD),
    words,
    kernel: options.kernel,
    global: options.global,
    offset: options.offset,
    values: options.arg ?? new Map(),
    lengths: options.length ?? new Map(),
    withReport: options.report !== undefined,
  };
}
