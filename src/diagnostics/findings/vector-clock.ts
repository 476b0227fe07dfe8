/**
 * Bounds a clock's size. Beyond it, the older half of the epochs is replaced by a floor, and every command that ended
 * by then counts as ordered. That can hide a race, but never reports a false one.
 */
const MAX_CHAINS = 64;

/** A command, and with it all before it on its chain. Commands are numbered in the order in which they ended. */
export interface Epoch {
  readonly chain: number;
  readonly sequence: number;
}

/**
 * A vector clock: the commands that are certain to have ended, under any schedule that OpenCL allows. A chain is an
 * in-order queue, or commands of an out-of-order queue that each wait for the one before. It never changes.
 */
export class VectorClock {
  static readonly EMPTY = new VectorClock([], 0);

  private constructor(
    /** The latest of each chain, by rising chain. */
    private readonly epochs: readonly Epoch[],
    /** Every command up to this one counts as included. */
    private readonly floor: number,
  ) {}

  /** Every command that has ended so far. */
  static upTo(sequence: number): VectorClock {
    return new VectorClock([], sequence);
  }

  includes({ chain, sequence }: Epoch): boolean {
    return sequence <= this.floor || this.epochs.some((epoch) => epoch.chain === chain && epoch.sequence >= sequence);
  }

  with(epoch: Epoch): VectorClock {
    return this.join(new VectorClock([epoch], 0));
  }

  /** The maximum for each chain. If one clock already covers the other it is returned, which saves an allocation. */
  join(other: VectorClock): VectorClock {
    if (this === other) return this;
    const epochs: Epoch[] = [];
    let thisIsEnough = this.floor >= other.floor;
    let otherIsEnough = other.floor >= this.floor;
    for (let a = 0, b = 0; a < this.epochs.length || b < other.epochs.length; ) {
      const chain = Math.min(this.epochs[a]?.chain ?? Infinity, other.epochs[b]?.chain ?? Infinity);
      const mine = this.epochs[a]?.chain === chain ? this.epochs[a++] : undefined;
      const theirs = other.epochs[b]?.chain === chain ? other.epochs[b++] : undefined;
      const lead = (mine?.sequence ?? 0) - (theirs?.sequence ?? 0);
      thisIsEnough &&= lead >= 0;
      otherIsEnough &&= lead <= 0;
      epochs.push((lead > 0 ? mine : theirs) as Epoch);
    }
    if (thisIsEnough || otherIsEnough) return thisIsEnough ? this : other;
    return VectorClock.bounded(epochs, Math.max(this.floor, other.floor));
  }

  private static bounded(epochs: Epoch[], floor: number): VectorClock {
    if (epochs.length <= MAX_CHAINS) return new VectorClock(epochs, floor);
    const sequences = epochs.map(({ sequence }) => sequence).sort((a, b) => b - a);
    const raised = Math.max(floor, sequences[MAX_CHAINS / 2]);
    return new VectorClock(
      epochs.filter(({ sequence }) => sequence > raised),
      raised,
    );
  }
}
