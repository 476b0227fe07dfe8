/** A past that spans more chains than this forgets the older half, and takes all that ended before them as ordered. */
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
    private readonly marks: readonly Epoch[],
    /** Every command up to this one counts as included. */
    private readonly floor: number,
  ) {}

  /** Every command that has ended so far. */
  static upTo(sequence: number): VectorClock {
    return new VectorClock([], sequence);
  }

  includes({ chain, sequence }: Epoch): boolean {
    return sequence <= this.floor || this.marks.some((mark) => mark.chain === chain && mark.sequence >= sequence);
  }

  with(mark: Epoch): VectorClock {
    return this.join(new VectorClock([mark], 0));
  }

  /** One of the two where that has everything, so that pasts are mostly shared. */
  join(other: VectorClock): VectorClock {
    if (this === other) return this;
    const marks: Epoch[] = [];
    let thisIsEnough = this.floor >= other.floor;
    let otherIsEnough = other.floor >= this.floor;
    for (let a = 0, b = 0; a < this.marks.length || b < other.marks.length; ) {
      const chain = Math.min(this.marks[a]?.chain ?? Infinity, other.marks[b]?.chain ?? Infinity);
      const mine = this.marks[a]?.chain === chain ? this.marks[a++] : undefined;
      const theirs = other.marks[b]?.chain === chain ? other.marks[b++] : undefined;
      const lead = (mine?.sequence ?? 0) - (theirs?.sequence ?? 0);
      thisIsEnough &&= lead >= 0;
      otherIsEnough &&= lead <= 0;
      marks.push((lead > 0 ? mine : theirs) as Epoch);
    }
    if (thisIsEnough || otherIsEnough) return thisIsEnough ? this : other;
    return VectorClock.bounded(marks, Math.max(this.floor, other.floor));
  }

  private static bounded(marks: Epoch[], floor: number): VectorClock {
    if (marks.length <= MAX_CHAINS) return new VectorClock(marks, floor);
    const sequences = marks.map(({ sequence }) => sequence).sort((a, b) => b - a);
    const raised = Math.max(floor, sequences[MAX_CHAINS / 2]);
    return new VectorClock(
      marks.filter(({ sequence }) => sequence > raised),
      raised,
    );
  }
}
