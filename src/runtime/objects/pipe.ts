import { HostStream } from '../io/streams.js';
import { Buffer } from './buffer.js';
import type { Context } from './context.js';
import type { Device } from './device.js';

export interface PipeSettings {
  flags: number;
  packetBytes: number;
  maxPackets: number;
  /** What the host does with it. Undefined for a pipe between kernels, whose packets stay in their channel. */
  hostAccess: 'read' | 'write' | undefined;
}

/** A memory object of one packet, which kernels never touch. A host pipe's packets wait in its stream. */
export class Pipe extends Buffer {
  readonly stream: HostStream;
  /** Whether it has been given to a kernel. */
  isBound = false;
  /** The calls in a row that moved nothing while no kernel was enqueued. */
  idleCalls = 0;

  constructor(
    context: Context,
    readonly shape: PipeSettings,
  ) {
    const { flags, packetBytes, maxPackets } = shape;
    super(context, { flags, size: packetBytes, readOnly: false, bankFlag: 0, backing: undefined, initial: undefined });
    this.stream = new HostStream(String(this), packetBytes * maxPackets);
  }

  /** The packets that the host can read or write now. */
  get readyPackets(): number {
    const { capacityBytes, toDevice, fromDevice } = this.stream;
    return (this.shape.hostAccess === 'read' ? fromDevice.length : capacityBytes - toDevice.length) / this.size;
  }

  streamTo({ board }: Device): HostStream {
    this.stream.nsPerByte = 1 / board.link[this.shape.hostAccess ?? 'write'].bytesPerNs;
    return this.stream;
  }

  override toString(): string {
    return `pipe ${this.id}`;
  }
}
