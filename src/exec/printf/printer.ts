import { accessSize } from '../../compiler/ir/layout.js';
import type { ScalarKernel } from '../../compiler/lower/scalar-ir.js';
import type { MemoryBlock } from '../memory/memory-block.js';
import { bytesAt } from '../memory/workspace.js';
import { formatPrintf } from './format.js';

/** Keeps an endless printing loop from filling the host's memory before the budget stops it. */
const MAX_OUTPUT_CHARACTERS = 2 ** 24;
const FAILED = -1;

/** Collects what one launch prints. */
export class Printer {
  output = '';

  constructor(private readonly kernel: ScalarKernel) {}

  /** Gives `printf`'s result. */
  print(workspace: MemoryBlock, site: number): number {
    if (this.output.length >= MAX_OUTPUT_CHARACTERS) return FAILED;
    const [format, ...values] = this.kernel.printSites[site].operands.map(({ type, offset }) => ({
      type,
      bytes: workspace.bytes.slice(offset, offset + accessSize(type)),
      text: type.kind === 'pointer' ? stringIn(bytesAt(workspace, this.kernel, offset)) : undefined,
    }));
    if (format.text === undefined) return FAILED;
    this.output += formatPrintf(format.text, values);
    if (this.output.length >= MAX_OUTPUT_CHARACTERS) {
      this.output += `\n[fpgacl: printf output past ${MAX_OUTPUT_CHARACTERS} characters is dropped]\n`;
    }
    return 0;
  }
}

function stringIn(bytes: Uint8Array | undefined): string | undefined {
  if (!bytes) return undefined;
  const end = bytes.indexOf(0);
  return Buffer.from(bytes.subarray(0, end < 0 ? undefined : end)).toString();
}
