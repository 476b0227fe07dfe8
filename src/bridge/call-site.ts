import { spawnSync } from 'node:child_process';
import type { CallSite } from '../diagnostics/types.js';

const SYSTEM_FOLDERS = /^(\/usr)?\/(bin|include|lib|lib64)\//;
const SOURCE_LINE = /^(?<file>.+):(?<line>[1-9]\d*)/;

/**
 * Finds the line of the host's own source in a stack that the driver gave. That takes a host built with -g, and
 * addr2line. Frames in system libraries and headers, such as the C++ bindings, are passed over.
 */
export function resolveCallSite(frames: string): CallSite | undefined {
  for (const frame of frames.split('\n')) {
    const [, address, program] = /^(0x[\da-f]+) (.+)$/.exec(frame) ?? [];
    // An interpreter's own lines would only mislead.
    if (program && /\/(?:lib)?python[\d.]*(?:\.so[\d.]*)?$|\/(?:site|dist)-packages\//.test(program)) return undefined;
    if (!program || SYSTEM_FOLDERS.test(program)) continue;
    const { stdout } = spawnSync('addr2line', ['--inlines', `--exe=${program}`, address], { encoding: 'utf8' });
    for (const place of stdout?.split('\n') ?? []) {
      const { file, line } = SOURCE_LINE.exec(place)?.groups ?? {};
      if (file && !SYSTEM_FOLDERS.test(file)) return { file, line: Number(line) };
    }
  }
  return undefined;
}
