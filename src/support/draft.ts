import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * A scratch folder beside a file or folder that is being made. One rename makes the result appear whole, so parallel
 * processes need no lock. Discard it in a `finally`.
 */
export class Draft {
  readonly folder: string;

  constructor(private readonly target: string) {
    mkdirSync(dirname(target), { recursive: true });
    this.folder = mkdtempSync(`${target}.draft-`);
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  /** Moves what was made at this path inside the draft to the target. */
  publish(...parts: string[]): void {
    renameSync(this.path(...parts), this.target);
  }

  discard(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
