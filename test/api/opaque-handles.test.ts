import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import cl from 'fpgacl';
import { openBoard } from 'fpgacl/testing';

const SOURCE = 'kernel void k(global int *out) { *out = 5; }';
const isHandle = (value) => typeof value?.kind === 'string' && typeof value.id === 'number';

/** As a test runner sees it, which heeds no custom printer. */
function assertOpaque(handle) {
  const seen = inspect(handle, { customInspect: false, depth: null, showHidden: true, getters: true });
  assert.match(seen, /^CLHandle \{ kind: '\w+', id: \d+ \}$/);
}

describe('a handle', () => {
  it('prints, compares and turns into JSON in a line', () => {
    using board = openBoard(SOURCE);
    board.run('k', [new Int32Array(1)]);
    const [{ queue }, other] = [board, board.newQueue()];
    assert.equal(inspect([queue]), `[ <queue ${queue.id}> ]`);
    assert.equal(JSON.stringify(queue), `{"kind":"queue","id":${queue.id}}`);
    for (const compare of [assert.equal, assert.deepEqual])
      assert.throws(
        () => compare(queue, other),
        ({ message }) => message.length < 300 && message.includes(`id: ${other.id}`),
      );
  });

  it('is the same opaque value from every call, query, callback and error', () => {
    using board = openBoard(SOURCE, { driver: 'standard' });
    const { runtime, device, context, queue, program } = board;
    const buffer = board.buffer(4096);
    const part = cl.clCreateSubBuffer(buffer, 0, cl.CL_BUFFER_CREATE_TYPE_REGION, { origin: 0, size: 4 });
    const [kernel] = cl.clCreateKernelsInProgram(program);
    const event = board.launch('k', [buffer]);
    const made = {
      Platform: runtime.platform,
      Device: device,
      Context: context,
      CommandQueue: queue,
      MemObject: part,
      Program: program,
      Kernel: kernel,
      Event: event,
    };
    const params = Object.values(cl).filter((value) => typeof value === 'number' && value >= 0x900 && value < 0x1300);
    const given = Object.entries(made)
      .flatMap(([noun, handle]) =>
        params.flatMap((param) => {
          try {
            return cl[`clGet${noun}Info`](handle, param);
          } catch {
            return [];
          }
        }),
      )
      .filter(isHandle);
    assert.ok(given.length > 10);

    cl.clSetEventCallback(event, cl.CL_COMPLETE, (done, _, data) => given.push(done, data), queue);
    cl.clSetMemObjectDestructorCallback(part, (freed) => given.push(freed));
    const rebuilt = cl.clCreateProgramWithSource(context, [SOURCE]);
    cl.clBuildProgram(rebuilt, null, '', (built) => given.push(built));
    cl.clReleaseMemObject(part);
    board.finish();
    const known = [...Object.values(made), buffer, rebuilt];
    for (const handle of [event, part, rebuilt]) assert.ok(given.includes(handle));
    for (const handle of given) assert.ok(known.includes(handle), `${handle}`);
    [...known, ...cl.clGetPlatformIDs()].forEach(assertOpaque);
  });

  it('keeps a mapped region out of what is printed', () => {
    using board = openBoard(SOURCE);
    const event = cl.clEnqueueMapBuffer(board.queue, board.buffer(Uint8Array.of(7)), true, cl.CL_MAP_READ, 0, 1);
    assert.deepEqual([[...event.bytes], Object.keys(event)], [[7], ['kind', 'id']]);
  });

  it('cannot be copied', () => {
    using board = openBoard(SOURCE);
    assert.throws(() => cl.clFinish({ ...board.queue }), /CL_INVALID_COMMAND_QUEUE/);
  });
});
