import { type Rectangle, rowStart } from './rectangle.js';

/** The host's memory, which may lie in another process. It is touched only at the moment when data moves. */
export abstract class HostBytes {
  /** Infinity when it is not known, as behind a C pointer. */
  abstract readonly byteLength: number;
  /** What decides the alignment of a transfer. */
  abstract readonly address: number;
  abstract read(offset: number, into: Uint8Array): void;
  abstract write(offset: number, from: Uint8Array): void;
}

/** Memory of this process. JavaScript cannot see addresses, so each ArrayBuffer counts as aligned. */
export class LocalBytes extends HostBytes {
  override readonly byteLength: number;
  override readonly address: number;

  constructor(readonly bytes: Uint8Array) {
    super();
    this.byteLength = bytes.length;
    this.address = bytes.byteOffset;
  }

  override read(offset: number, into: Uint8Array): void {
    into.set(this.bytes.subarray(offset, offset + into.length));
  }

  override write(offset: number, from: Uint8Array): void {
    this.bytes.set(from, offset);
  }
}

/** Moves a rectangle between the host and the device. `write` is towards the device. */
export function moveRectangle(
  direction: 'read' | 'write',
  host: HostBytes,
  hostRectangle: Rectangle,
  device: Uint8Array,
  deviceRectangle: Rectangle,
): void {
  for (let row = 0; row < hostRectangle.rows * hostRectangle.slices; row++) {
    const start = rowStart(deviceRectangle, row);
    const bytes = device.subarray(start, start + deviceRectangle.rowBytes);
    if (direction === 'write') host.read(rowStart(hostRectangle, row), bytes);
    else host.write(rowStart(hostRectangle, row), bytes);
  }
}
