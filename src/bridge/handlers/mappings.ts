import { hostAddressOf, isAlive, sizeOf } from '../../api/foreign-host.js';
import { CLError } from '../../runtime/error.js';
import type { CLBuffer } from '../../runtime/handles.js';
import type { HostBytes } from '../../runtime/host-bytes.js';
import type { Host } from '../host.js';
import { OPERATIONS } from '../protocol/wire.js';

/** Where in the host a buffer's regions are mapped: in its own host memory, or else in a copy that lasts as it does. */
export class Mappings {
  private readonly copies = new Map<CLBuffer, number>();
  private readonly regions = new WeakMap<CLBuffer, HostBytes[]>();

  constructor(private readonly host: Host) {}

  /** The place for a region of a buffer. Gives a place at NULL for anything else, which the runtime will refuse. */
  placeFor(buffer: CLBuffer, offset: number): HostBytes {
    if (buffer?.kind !== 'buffer' || !isAlive(buffer)) return this.host.bytesBehind(0);
    return this.host.bytesBehind((hostAddressOf(buffer) || this.copyOf(buffer)) + offset);
  }

  add(buffer: CLBuffer, region: HostBytes): void {
    this.regions.set(buffer, [...(this.regions.get(buffer) ?? []), region]);
  }

  /** The region mapped at `address`, or else one that the runtime will refuse. */
  find(buffer: CLBuffer, address: number): HostBytes {
    return this.regions.get(buffer)?.find((region) => region.address === address) ?? this.host.bytesBehind(address);
  }

  remove(buffer: CLBuffer, region: HostBytes): void {
    this.regions.set(buffer, this.regions.get(buffer)?.filter((other) => other !== region) ?? []);
  }

  private copyOf(buffer: CLBuffer): number {
    const address = this.copies.get(buffer) ?? this.allocate(sizeOf(buffer));
    this.copies.set(buffer, address);
    return address;
  }

  private allocate(size: number): number {
    for (const [buffer, address] of this.copies) {
      if (isAlive(buffer)) continue;
      this.host.connection.instruct(OPERATIONS.FREE, address, sizeOf(buffer));
      this.copies.delete(buffer);
    }
    const address = this.host.connection.askWord(OPERATIONS.ALLOCATE, 0, size);
    if (address === 0) throw new CLError('CL_MAP_FAILURE', `the host has no room for the buffer's ${size} bytes`);
    return address;
  }
}
