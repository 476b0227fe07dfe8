import { dirname } from 'node:path';
import { type BuildRecord, SOURCE_NAME } from '../runtime/observer.js';
import type { CallSites } from './call-sites.js';
import { findSourceFile } from './source-files.js';
import type { CallSite } from './types.js';

type Source = Pick<BuildRecord, 'source' | 'sourceName'>;

/** Knows which file each program's source came from. */
export class ProgramFiles {
  private readonly files = new WeakMap<Source, () => string>();

  constructor(private readonly callSites: CallSites) {}

  /** The search waits until a finding or a report needs its result. */
  add(program: Source): void {
    if (program.sourceName !== SOURCE_NAME || !program.source.trim() || this.files.has(program)) return;
    const site = this.callSites.sample('build');
    let file: string | undefined;
    this.files.set(program, () => {
      const host = file ? undefined : site?.();
      file ??= findSourceFile(program.source, [...(host ? [dirname(host.file)] : []), process.cwd()]) ?? SOURCE_NAME;
      return file;
    });
  }

  fileOf(program: Source): string {
    return this.files.get(program)?.() ?? program.sourceName;
  }

  /** A place in the program, under the name of its file. */
  locate(site: CallSite, program: Source | undefined): CallSite {
    return program?.sourceName === site.file ? { ...site, file: this.fileOf(program) } : site;
  }
}
