/** The vendor's `aocl` utility, which `fpgacl run` puts on the PATH. */
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { quote } from 'shell-quote';
import { type Board, peakBandwidth } from '../boards/board.js';
import { loadBoard } from '../boards/catalog.js';
import { type SdkLayout, sdkLayout } from '../bridge/sdk/layout.js';
import { decodeImage } from '../runtime/binary/format.js';
import { formatBytes } from '../support/format.js';

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. aocl works only under "fpgacl run".`);
  return value;
}

/** By the names that the vendor gives to devices: acl0, acl1 and so on. */
function devices(): Map<string, Board> {
  const boards = setting('FPGACL_BOARD').split(',');
  return new Map(boards.map((board, index) => [`acl${index}`, loadBoard(board)]));
}

function deviceNamed(name: string): Board {
  const board = devices().get(name);
  if (!board) throw new Error(`There is no device ${name}. The devices are ${[...devices().keys()].join(', ')}.`);
  return board;
}

/** Quoted only where a shell would otherwise split it, since `$(aocl ...)` in a shell keeps quotes as they are. */
function flag(letter: string, path: string): string {
  return `-${letter}${/^[\w@%+=:,./-]+$/.test(path) ? path : quote([path])}`;
}

function diagnose(name = 'all'): void {
  for (const [device, board] of name === 'all' ? devices() : [[name, deviceNamed(name)] as const]) {
    const { bytes, banks } = board.memory;
    console.log(`Device Name: ${device}
Board: ${board.deviceName}, emulated by fpgacl
Vendor: ${board.vendor}
Chip: ${board.chip}
Memory: ${formatBytes(bytes)}, banks: ${banks}, ${peakBandwidth(board).toFixed(1)} GB/s at most
Link: ${board.link.description}
`);
  }
  console.log('DIAGNOSTIC_PASSED');
}

/** Each host has a board of its own and loads its image itself, so all that is left to do is to check the image. */
function program(device: string, image: string): void {
  const board = deviceNamed(device);
  decodeImage(readFileSync(image), board.name);
  console.log(`aocl program: ${image} suits ${device} (${board.name})\nProgram succeed.`);
}

const sdk = (): SdkLayout => sdkLayout(setting('INTELFPGAOCLSDKROOT'));
const libraryFolder = (): string => flag('L', dirname(sdk().driver));
const printing = (text: () => string) => (): void => console.log(text());

const aocl = new Command('aocl').description("fpgacl's stand-in for the vendor's utility");
const query = (name: string, description: string, text: () => string): Command =>
  // The vendor's take switches for other toolchains, such as --arm.
  aocl.command(name).description(description).allowUnknownOption().allowExcessArguments().action(printing(text));

query('compile-config', 'the flags for compiling a host', () => flag('I', sdk().headers)).alias('cflags');
query('link-config', 'the flags for linking a host', () => `${libraryFolder()} -lOpenCL`).alias('linkflags');
query('ldflags', 'the library folders alone', libraryFolder);
query('ldlibs', 'the libraries alone', () => '-lOpenCL');
query('version', 'the release that is emulated', () => `aocl ${deviceNamed('acl0').sdkVersion} (emulated by fpgacl)`);
aocl.command('diagnose').alias('list-devices').description('show the devices').argument('[device]').action(diagnose);
aocl.command('program').description('check an image for a device').arguments('<device> <image>').action(program);

try {
  aocl.parse();
} catch (error) {
  console.error(`aocl: ${(error as Error).message}`);
  process.exitCode = 1;
}
