import type { Buffer } from '../objects/buffer.js';
import type { Access } from '../objects/kernel.js';
import type { Queue } from '../objects/queue.js';
import { linearRectangle } from '../rectangle.js';
import { Command } from './command.js';

/** Its work is the uploads that any command starts with. */
export class Migration extends Command {
  constructor(
    call: string,
    queue: Queue,
    buffers: readonly Buffer[],
    private readonly toHost: boolean,
    private readonly keepContents: boolean,
  ) {
    const accesses = buffers.map((buffer) => ({
      buffer,
      rectangle: linearRectangle(0, buffer.size),
      reads: false,
      writes: false,
    }));
    super(call, 'migrate', queue, accesses);
    if (!toHost) for (const buffer of buffers) buffer.allocateOn(this.device);
  }

  protected override needsUpload(access: Access): boolean {
    return !this.toHost && this.keepContents && super.needsUpload(access);
  }

  protected override start(): void {
    this.wake(this.core.callNs);
  }

  protected override complete(): void {
    if (!this.toHost && this.keepContents) return;
    for (const { buffer } of this.accesses) buffer.moveToHost(this.keepContents);
  }
}
