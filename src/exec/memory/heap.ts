import { alignUp } from '../../compiler/ir/layout.js';
import { MAXIMUM_PAGES } from '../../compiler/wasm/module.js';
import { EmulatorLimitError } from '../errors.js';

const PAGE_BYTES = 65536;
const ALIGNMENT = 128;
const GROWTH_BYTES = 16 * 2 ** 20;

/** All that a 32-bit WebAssembly memory holds, less a page at each end so that no address wraps or is 0. */
const HEAP_BYTES = (MAXIMUM_PAGES - 2) * PAGE_BYTES;

interface Span {
  start: number;
  end: number;
}

/**
 * The one WebAssembly memory of this process, shared with the worker threads. Runtimes share it because each such
 * memory reserves gigabytes of address space that only a garbage collection in every thread would give back.
 */
class Heap {
  readonly memory = new WebAssembly.Memory({ initial: 1, maximum: MAXIMUM_PAGES, shared: true });
  private readonly gaps: Span[] = [{ start: PAGE_BYTES, end: PAGE_BYTES + HEAP_BYTES }];
  /** Bytes from here on have never been handed out, so they are still zero and take no real memory. */
  private untouched = PAGE_BYTES;

  allocate(size: number): number {
    const length = alignUp(Math.max(size, 1), ALIGNMENT);
    const position = this.gaps.findIndex((gap) => gap.end - gap.start >= length);
    if (position < 0) {
      const free = this.gaps.reduce((largest, gap) => Math.max(largest, gap.end - gap.start), 0);
      throw new EmulatorLimitError(
        `the emulator cannot hold ${size} more bytes, though a board might: all buffers of a process share ` +
          `${HEAP_BYTES} bytes, and the largest free run has ${free}`,
      );
    }
    const gap = this.gaps[position];
    const { start } = gap;
    const end = start + length;
    this.growTo(end);
    gap.start = end;
    if (gap.start === gap.end) this.gaps.splice(position, 1);
    // A Buffer clears shared memory many times faster than a typed array does.
    if (start < this.untouched) Buffer.from(this.memory.buffer, start, Math.min(end, this.untouched) - start).fill(0);
    this.untouched = Math.max(this.untouched, end);
    return start;
  }

  free(start: number, size: number): void {
    const span = { start, end: start + alignUp(Math.max(size, 1), ALIGNMENT) };
    const following = this.gaps.findIndex((gap) => gap.start >= span.end);
    let position = following < 0 ? this.gaps.length : following;
    if (this.gaps[position]?.start === span.end) span.end = this.gaps.splice(position, 1)[0].end;
    if (this.gaps[position - 1]?.end === span.start) span.start = this.gaps.splice(--position, 1)[0].start;
    this.gaps.splice(position, 0, span);
  }

  private growTo(end: number): void {
    const present = this.memory.buffer.byteLength;
    if (end <= present) return;
    const wanted = Math.min(alignUp(end, GROWTH_BYTES), MAXIMUM_PAGES * PAGE_BYTES);
    try {
      this.memory.grow((wanted - present) / PAGE_BYTES);
    } catch (cause) {
      throw new EmulatorLimitError(`the system refused the emulator ${wanted} bytes of memory`, { cause });
    }
  }
}

let shared: Heap | undefined;

export function heap(): Heap {
  shared ??= new Heap();
  return shared;
}
