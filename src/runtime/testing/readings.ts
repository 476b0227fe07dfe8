import type { ClockOptions } from '../options.js';

/** Turns time since the runtime was made into what the host's clock shows. */
export class Readings {
  readonly resolution: number;
  private readonly origin: bigint;
  private readonly plain: boolean;

  constructor({ origin = 0, resolution = 1 }: ClockOptions = {}) {
    this.origin = BigInt(origin);
    this.resolution = resolution;
    this.plain = this.origin === 0n && resolution === 1;
  }

  /** It wraps at 2^64, as a `cl_ulong` does. */
  exact(elapsedNs: number): bigint {
    const reading = BigInt.asUintN(64, this.origin + BigInt(elapsedNs));
    return reading - (reading % BigInt(this.resolution));
  }

  /** The nearest number, which past 2^53 is no longer exact. */
  nearest(elapsedNs: number): number {
    return this.plain ? elapsedNs : Number(this.exact(elapsedNs));
  }
}
