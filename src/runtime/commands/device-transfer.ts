import type { Demand } from '../../model/timing/types.js';
import type { Buffer as DeviceBuffer } from '../objects/buffer.js';
import type { Queue } from '../objects/queue.js';
import { copyRegion, type Rectangle } from '../rectangle.js';
import { Transfer } from './transfer.js';

/** A transfer within the device, which overlaps with no other transfer. */
abstract class DeviceTransfer extends Transfer {
  protected override acquireToSubmit(): boolean {
    return this.device.writeLink.acquire(this) && this.device.readLink.acquire(this);
  }
}

export class Copy extends DeviceTransfer {
  constructor(call: string, queue: Queue, source: DeviceBuffer, from: Rectangle, target: DeviceBuffer, to: Rectangle) {
    super(call, 'copy', queue, [
      { buffer: source, region: from, reads: true, writes: false },
      { buffer: target, region: to, reads: false, writes: true },
    ]);
  }

  protected override estimate(): Demand {
    const [source, target] = this.accesses;
    return this.device.timing.copy(this.placementOf(source), this.placementOf(target));
  }

  protected override move(): void {
    const [source, target] = this.accesses;
    copyRegion(source.buffer.bytes, source.region, target.buffer.bytes, target.region);
  }
}

export class Fill extends DeviceTransfer {
  constructor(
    call: string,
    queue: Queue,
    buffer: DeviceBuffer,
    private readonly pattern: Uint8Array,
    region: Rectangle,
  ) {
    super(call, 'fill', queue, [{ buffer, region, reads: false, writes: true }]);
  }

  protected override estimate(): Demand {
    return this.device.timing.fill(this.placementOf(this.accesses[0]));
  }

  protected override move(): void {
    const { buffer, region } = this.accesses[0];
    const { bytes } = buffer;
    Buffer.from(bytes.buffer, bytes.byteOffset + region.offset, region.rowBytes).fill(this.pattern);
  }
}
