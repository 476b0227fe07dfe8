import type { Demand } from '../../model/timing/types.js';
import { moveRegion } from '../host-bytes.js';
import type { Buffer, PendingRead } from '../objects/buffer.js';
import type { Queue } from '../objects/queue.js';
import type { HostAccess } from '../observer.js';
import { copyRegion, packedRegion, type Rectangle, rectangleBytes } from '../rectangle.js';
import { Transfer } from './transfer.js';

/** Smaller transfers never use DMA, and the board's driver says nothing about them. */
const MIN_DMA_BYTES = 1024;

/** A read, write, map or unmap. */
export class HostTransfer extends Transfer implements PendingRead {
  private kept: Uint8Array | undefined;
  private readonly direction: 'read' | 'write';

  /** Without `host` nothing moves, as for a map that invalidates its region or the unmap of one that only read. */
  constructor(
    call: string,
    type: 'read' | 'write' | 'map' | 'unmap',
    queue: Queue,
    private readonly buffer: Buffer,
    private readonly region: Rectangle,
    host: Omit<HostAccess, 'direction'> | undefined,
  ) {
    const direction = type === 'read' || type === 'map' ? 'read' : 'write';
    const moves = host !== undefined;
    super(call, type, queue, [
      { buffer, region, reads: moves && direction === 'read', writes: moves && direction === 'write' },
    ]);
    this.direction = direction;
    this.host = host && { memory: host.memory, region: host.region, direction };
  }

  override becomeReady(): void {
    super.becomeReady();
    if (this.host?.direction === 'read') this.buffer.root.pendingReads.add(this);
  }

  /** A kernel's results all appear at its START, so a read that did not wait for it would otherwise look right. */
  keepContents(): void {
    this.kept = new Uint8Array(rectangleBytes(this.region));
    copyRegion(this.buffer.bytes, this.region, this.kept, packedRegion(this.region));
    this.buffer.root.pendingReads.delete(this);
  }

  protected override acquireToSubmit(): boolean {
    return (this.direction === 'read' ? this.device.readLink : this.device.writeLink).acquire(this);
  }

  protected override estimate(): Demand {
    const { device, host, direction, region } = this;
    const inPlace = device.board.memory.sharedWithHost && (this.type === 'map' || this.type === 'unmap');
    const placement = this.placementOf(this.accesses[0]);
    if (!host || inPlace)
      return device.timing.transfer({ direction, placement: { ...placement, bytes: 0 }, hostAddress: 0 });
    const hostAddress = host.memory.address + host.region.offset;
    if (device.rules.warnsOfMissedDma) this.warnIfUnaligned(hostAddress, placement.address, placement.bytes);
    return device.timing.transfer({ direction, placement, hostAddress, rows: region.rows * region.slices });
  }

  private warnIfUnaligned(hostAddress: number, deviceAddress: number, bytes: number): void {
    const { name, link } = this.device.board;
    const aligned = hostAddress % link.alignmentBytes === 0 && deviceAddress % link.alignmentBytes === 0;
    if (aligned || bytes < MIN_DMA_BYTES) return;
    const way = this.direction === 'write' ? 'from host to device' : 'from device to host';
    this.core.warn(
      `** WARNING: [${name}] NOT using DMA to transfer ${bytes} bytes ${way} because of lack of alignment\n` +
        `**          host address 0x${hostAddress.toString(16)} and device offset 0x${deviceAddress.toString(16)} ` +
        `must both be multiples of ${link.alignmentBytes}`,
    );
  }

  protected override move(): void {
    const { host, kept, region } = this;
    if (!host) return;
    this.core.observer.transferring?.(this);
    if (kept) moveRegion('read', host.memory, host.region, kept, packedRegion(region));
    else moveRegion(host.direction, host.memory, host.region, this.buffer.bytes, region);
  }

  protected override cleanUp(): void {
    super.cleanUp();
    this.kept = undefined;
    this.buffer.root.pendingReads.delete(this);
  }
}
