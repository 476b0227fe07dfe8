/** The longest that `shuffle` delays a command at one go: long enough for the host to enqueue hundreds more. */
const MAX_DELAY_NS = 1e6;
const HOLD_BACK_CHANCE = 0.6;

/** The seeded choices of one runtime. With no jitter and no shuffle it chooses nothing. */
export class SeededRandom {
  private state: number;

  constructor(
    seed: number,
    private readonly jitter: number,
    private readonly shuffle: boolean,
  ) {
    this.state = (seed ^ Math.floor(seed / 2 ** 32)) | 0;
  }

  /** By what factor to lengthen a command. */
  stretch(): number {
    return this.jitter > 0 ? 1 + this.jitter * this.next() : 1;
  }

  /** Short delays are likelier than long ones. Only multiplication is used, which every machine rounds alike. */
  delayNs(): number {
    return this.shuffle ? Math.floor(MAX_DELAY_NS * this.next() * this.next() * this.next()) : 0;
  }

  holdsBack(): boolean {
    return this.shuffle && this.next() < HOLD_BACK_CHANCE;
  }

  /** In [0, 1): a Weyl sequence through MurmurHash3's finaliser, so that neighbouring seeds share nothing. */
  private next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }
}
