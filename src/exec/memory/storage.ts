import { heap } from './heap.js';

const abandoned = new FinalizationRegistry<{ address: number; size: number }>(({ address, size }) =>
  heap().free(address, size),
);

/** Zeroed bytes that kernels can reach. Throws `EmulatorLimitError` when the emulator's memory is full. */
export class Storage {
  readonly address: number;
  readonly bytes: Uint8Array;
  private freed = false;

  constructor(readonly size: number) {
    this.address = heap().allocate(size);
    this.bytes = new Uint8Array(heap().memory.buffer, this.address, size);
    abandoned.register(this, { address: this.address, size }, this);
  }

  free(): void {
    if (this.freed) return;
    this.freed = true;
    abandoned.unregister(this);
    heap().free(this.address, this.size);
  }
}
