const WORD = 2 ** 32;

/** Typed access to a stretch of the shared memory, by byte offset. */
export class MemoryBlock {
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
  readonly floats: Float64Array;

  constructor(
    buffer: ArrayBufferLike,
    readonly address: number,
    readonly size: number,
  ) {
    this.bytes = new Uint8Array(buffer, address, size);
    this.words = new Uint32Array(buffer, address, Math.floor(size / 4));
    this.floats = new Float64Array(buffer, address, Math.floor(size / 8));
  }

  word(offset: number): number {
    return this.words[offset >>> 2];
  }

  setWord(offset: number, value: number): void {
    this.words[offset >>> 2] = value;
  }

  float(offset: number): number {
    return this.floats[offset >>> 3];
  }

  setFloat(offset: number, value: number): void {
    this.floats[offset >>> 3] = value;
  }

  /** An unsigned 64-bit integer, exact below 2^53. */
  long(offset: number): number {
    return this.word(offset) + this.word(offset + 4) * WORD;
  }

  setLong(offset: number, value: number): void {
    this.setWord(offset, value);
    this.setWord(offset + 4, value / WORD);
  }
}
