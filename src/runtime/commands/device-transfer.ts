import type { Demand } from '../../model/timing/types.js';
import type { Buffer as DeviceBuffer } from '../objects/buffer.js';
import type { Queue } from '../objects/queue.js';
import { copyRectangle, type Rectangle } from '../rectangle.js';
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
      { buffer: source, rectangle: from, reads: true, writes: false },
      { buffer: target, rectangle: to, reads: false, writes: true },
    ]);
  }

  protected override estimate(): Demand {
    const [source, target] = this.accesses;
    return this.device.timing.copy(this.placementOf(source), this.placementOf(target));
  }

  protected override move(): void {
    const [source, target] = this.accesses;
    copyRectangle(source.buffer.bytes, source.rectangle, target.buffer.bytes, target.rectangle);
  }
}

export class Fill extends DeviceTransfer {
  constructor(
    call: string,
    queue: Queue,
    buffer: DeviceBuffer,
    private readonly pattern: Uint8Array,
    rectangle: Rectangle,
  ) {
    super(call, 'fill', queue, [{ buffer, rectangle, reads: false, writes: true }]);
  }

  protected override estimate(): Demand {
    return this.device.timing.fill(this.placementOf(this.accesses[0]));
  }

  protected override move(): void {
    const { buffer, rectangle } = this.accesses[0];
    const { bytes } = buffer;
    Buffer.from(bytes.buffer, bytes.byteOffset + rectangle.offset, rectangle.rowBytes).fill(this.pattern);
  }
}
