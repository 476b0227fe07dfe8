import type { CLEvent } from 'fpgacl';
import {
  assertDuration,
  assertNoFindings,
  assertOrder,
  assertOverlap,
  openBoard,
  type TestBoard,
} from 'fpgacl/testing';

const CHUNK_BYTES = 4 * 2 ** 20;
const CHUNKS = 8;
const KERNEL_NS = 1_000_000;

/** The code under test. Each chunk is uploaded into the next buffer, as soon as the kernel has finished with it. */
function stream(board: TestBoard, bufferCount: number): { uploads: CLEvent[]; launches: CLEvent[] } {
  const queue = board.newQueue();
  const buffers = Array.from({ length: bufferCount }, () => board.buffer(CHUNK_BYTES));
  const chunk = new Uint8Array(CHUNK_BYTES);
  const [uploads, launches]: CLEvent[][] = [[], []];
  for (let index = 0; index < CHUNKS; index++) {
    const buffer = buffers[index % bufferCount];
    uploads.push(
      board.write(buffer, chunk, { queue, after: index < bufferCount ? [] : [launches[index - bufferCount]] }),
    );
    launches.push(board.launch('consume', [buffer], { after: [uploads[index]] }));
  }
  board.finish();
  return { uploads, launches };
}

describe('recipe: overlap in double buffering', () => {
  // Only the kernel's time matters here, so it is scripted, and nothing is compiled.
  const open = () => openBoard('', { kernels: { consume: { durationNs: KERNEL_NS, run: 'nothing' } } });

  it('hides no upload with one buffer', () => {
    using board = open();
    const { uploads, launches } = stream(board, 1);
    assertOrder(...uploads.flatMap((upload, index) => [upload, launches[index]]));
  });

  it('hides every upload but the first with two, so the kernel never waits', () => {
    using board = open();
    const { uploads, launches } = stream(board, 2);
    for (let index = 1; index < CHUNKS; index++) assertOverlap(uploads[index], launches[index - 1]);
    assertDuration(launches, { max: CHUNKS * KERNEL_NS });
    assertNoFindings(board);
  });
});
