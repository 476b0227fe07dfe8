import type { Range } from '../../exec/launch.js';
import type { ArgumentValue } from '../objects/kernel.js';
import type { KernelScript, ScriptedLaunch } from '../options.js';

/** A kernel's scripted duration or stand-in. */
export class Script {
  /** Whether a launch has been enqueued with it. */
  used = false;
  private launches = 0;

  constructor(
    private readonly kernel: string,
    private readonly script: KernelScript,
  ) {}

  get standsIn(): boolean {
    return this.script.run !== undefined;
  }

  markUsed(): void {
    this.used = true;
  }

  /** Runs the stand-in, if there is one, and gives the scripted duration, if there is one. */
  play(range: Range, values: readonly ArgumentValue[]): number | undefined {
    const { run, durationNs } = this.script;
    const index = this.launches++;
    try {
      if (typeof run === 'function') run(describeLaunch(index, range, values));
      const ns = typeof durationNs === 'function' ? durationNs(describeLaunch(index, range, values)) : durationNs;
      if (durationNs === undefined) return undefined;
      if (typeof ns === 'number' && ns >= 0 && ns <= Number.MAX_SAFE_INTEGER) return Math.round(ns);
      throw new RangeError(`${ns} is not a duration in ns`);
    } catch (cause) {
      throw new Error(`the script for kernel ${this.kernel} failed: ${cause}`, { cause });
    }
  }
}

function describeLaunch(index: number, range: Range, values: readonly ArgumentValue[]): ScriptedLaunch {
  const { dimensions, global, local, offset } = range;
  return {
    index,
    global: global.slice(0, dimensions),
    local: local.slice(0, dimensions),
    offset: offset.slice(0, dimensions),
    array(argument, type) {
      const value = values[argument];
      const bytes = value?.kind === 'buffer' ? value.buffer?.bytes : value?.kind === 'value' ? value.bytes : undefined;
      if (!bytes) throw new TypeError(`argument ${argument} is not a buffer, vector or struct`);
      return new type(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / type.BYTES_PER_ELEMENT));
    },
    scalar(argument) {
      const value = values[argument];
      if (value?.kind !== 'value') throw new TypeError(`argument ${argument} is not a scalar`);
      return value.scalar;
    },
  };
}
