import { CLError } from '../runtime/error.js';
import type { Handle } from '../runtime/handles.js';
import { LIMITS, WORD_BYTES } from './protocol/wire.js';

const MIN_BETWEEN_SWEEPS = 4096;

export interface HandleTableOptions {
  /** The address of the first slot in the host. */
  base: number;
  isAlive(object: Handle): boolean;
  /** Prepares a slot that the host has not seen before. */
  onNewSlot(address: number): void;
}

/**
 * Gives each object an address in the host. A dead object keeps its own for thousands of creations more, so that a
 * host that uses a released handle gets an error and not some other object.
 */
export class HandleTable {
  private readonly objects: (Handle | undefined)[] = [];
  private readonly slotsById = new Map<number, number>();
  private readonly free: number[] = [];
  private foundDead: number[] = [];
  private untilSweep = MIN_BETWEEN_SWEEPS;

  constructor(private readonly options: HandleTableOptions) {}

  objectAt(address: number): Handle | undefined {
    return this.objects[(address - this.options.base) / WORD_BYTES];
  }

  addressOf(object: Handle): number {
    return this.addressOfSlot(this.slotsById.get(object.id) ?? this.add(object));
  }

  /** For an object that the host has been given before, and otherwise NULL. */
  addressOfId(id: number): number {
    const slot = this.slotsById.get(id);
    return slot === undefined ? 0 : this.addressOfSlot(slot);
  }

  private addressOfSlot(slot: number): number {
    return this.options.base + slot * WORD_BYTES;
  }

  private add(object: Handle): number {
    if (--this.untilSweep === 0) this.sweep();
    const slot = this.free.pop() ?? this.newSlot();
    this.objects[slot] = object;
    this.slotsById.set(object.id, slot);
    return slot;
  }

  private newSlot(): number {
    const slot = this.objects.length;
    if (slot === LIMITS.HANDLE_SLOTS) {
      throw new CLError('CL_OUT_OF_HOST_MEMORY', `the host holds ${slot} objects, the most that it can: release some`);
    }
    this.options.onNewSlot(this.addressOfSlot(slot));
    return slot;
  }

  /** Frees the slots that the last sweep found dead. Sweeps are spaced by the table's size, so their cost is even. */
  private sweep(): void {
    for (const slot of this.foundDead) {
      this.slotsById.delete((this.objects[slot] as Handle).id);
      this.objects[slot] = undefined;
      this.free.push(slot);
    }
    this.foundDead = [];
    this.objects.forEach((object, slot) => {
      if (object && !this.options.isAlive(object)) this.foundDead.push(slot);
    });
    this.untilSweep = Math.max(MIN_BETWEEN_SWEEPS, this.slotsById.size - this.foundDead.length);
  }
}
