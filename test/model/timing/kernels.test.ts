import assert from 'node:assert/strict';
import { loadBoard } from '#src/boards/catalog.js';
import { timingOf } from '#src/model/timing/timing-model.js';
import { MAX_LISTED_GROUPS } from '#src/model/timing/types.js';
import { assertNear, causeNs } from './assertions.js';
import { timerOf } from './timer.js';

const SOURCE = `
  #define IN global const float *restrict in
  #define OUT global float *restrict out
  #define ID (get_group_id(0) * get_local_size(0) + get_local_id(0))

  kernel void empty() {}
  kernel void strided(IN, OUT, int stride) { out[get_global_id(0)] = in[get_global_id(0) * stride]; }
  kernel void gather(global const uint *restrict at, IN, OUT) { out[get_global_id(0)] = in[at[get_global_id(0)]]; }
  kernel void count(global const uint *restrict at, global uint *bins) { atomic_inc(&bins[at[get_global_id(0)]]); }
  kernel void guarded(OUT, int limit) { if (get_global_id(0) < limit) out[get_global_id(0)] = 1; }
  kernel void wide(IN, OUT, int offset, int n) {
    for (int i = 0; i < n; i++) vstore16(vload16(i, in + offset), i, out);
  }
  kernel void accumulate(global const double *in, global double *out, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += in[i];
    *out = sum;
  }
  kernel void two_passes(global const float16 *restrict in, global float16 *restrict out, global uint *restrict x, int n) {
    for (int i = 0; i < n; i++) out[i] = in[i];
    for (int i = 0; i < n; i++) x[i] = i;
  }
  kernel void unrolled(OUT, int n) {
    #pragma unroll 8
    for (int i = 0; i < n; i++) out[i] = i;
  }
  __attribute__((num_compute_units(2))) kernel void chase(global const uint *restrict steps, OUT) {
    float x = 1;
    for (uint i = 0; i < steps[ID]; i++) x = x * 0.5f + 1;
    out[ID] = x;
  }
  kernel void first_sums(IN, OUT, int n) {
    float sum = 0;
    if (get_local_id(0) == 0) for (int i = 0; i < n; i++) sum += in[i];
    out[ID] = sum;
  }
  __attribute__((num_compute_units(3))) kernel void mark(global uchar *out) { out[ID] = get_group_id(0); }
  __attribute__((reqd_work_group_size(64, 1, 1))) kernel void reverse(IN, OUT) {
    local float tile[64] __attribute__((private_copies(1)));
    tile[get_local_id(0)] = in[ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = tile[63 - get_local_id(0)];
  }`;

const N = 65_536;
const CYCLE_NS = 4;
const floats = (length = N) => new Float32Array(length);
const scattered = (range) =>
  Uint32Array.from({ length: N }, (_, i) => (Math.imul(i * i + i, 0x9e3779b1) >>> 4) % range);

describe('the time of kernels on an FPGA', () => {
  const board = loadBoard('p385a_sch_ax115');
  const untested = timerOf(SOURCE, board.name, '-measured-fmax=250');
  function time(...args) {
    const result = untested(...args);
    assert.equal(causeNs(result, /./), result.durationNs);
    assert.doesNotMatch(JSON.stringify([result.causes, result.bottleneck]), /NaN|Infinity|undefined|null/);
    return result;
  }

  it('is the launch cost for an empty kernel, once for each work-item', () => {
    assert.equal(time('empty', []).bottleneck.id, 'launch');
    assertNear(time('empty', [], { global: [10] }).durationNs, 10 * board.driver.launchNs, 0.01);
  });

  it('moves a whole word for each strided access', () => {
    const [dense, sparse] = [1, 32].map((stride) =>
      time('strided', [floats(32 * N), floats(), stride], { global: [N] }),
    );
    assertNear(dense.operations.dramBytes, 8 * N, 0.01);
    assertNear(dense.workNs, N * CYCLE_NS, 0.01);
    assertNear(sparse.operations.dramBytes, (64 + 4) * N, 0.01);
    assert.equal(sparse.operations.bytesRead, 4 * N);
  });

  it('finds a small table in the cache of its port, and a large one in DRAM', () => {
    const [small, large] = [1024, 2 ** 22].map((size) =>
      time('gather', [scattered(size), floats(size), floats()], { global: [N] }),
    );
    // It misses while its 1,024 tags are being cleared, and then once for each word.
    assertNear(small.kernel.ports.find((port) => port.argument === 'in').dramBytes, 64 * 1024 + 4096, 0.2);
    assert.equal(small.bottleneck.id, 'issue');
    assert.ok(large.workNs > 1.25 * small.workNs);
    assert.match(large.causes.find((cause) => cause.id === 'memory-locality').description, /jumps between DRAM rows/);
  });

  it('reads and writes a word for each global atomic', () => {
    const { bottleneck, operations } = time('count', [scattered(256), new Uint32Array(256)], { global: [N] });
    assert.equal(bottleneck.id, 'atomics');
    assertNear(operations.dramBytes, (4 + 128) * N, 0.001);
  });

  it('counts only the accesses that a guard lets through', () => {
    assert.equal(time('guarded', [floats(), 1000], { global: [N] }).operations.bytesWritten, 4000);
    assert.equal(time('guarded', [floats(), 0], { global: [N] }).operations.dramBytes, 0);
  });

  it('halves for a misaligned wide stream, and for two streams in one bank', () => {
    const run = (offset, banks) => time('wide', [floats(16 * N + 16), floats(16 * N), offset, N], { banks });
    assertNear(run(0, [0, 1]).workNs, N * CYCLE_NS, 0.025);
    assertNear(run(1, [0, 1]).workNs, 2 * N * CYCLE_NS, 0.025);
    assert.match(run(1, [0, 1]).bottleneck.description, /load on line \d+ is not aligned/);
    assertNear((128 * N) / run(0, [1, 1]).workNs, 15.55, 0.02);
    assert.match(run(0, [1, 1]).bottleneck.description, /in 1 of 2 banks/);
  });

  it("follows a loop's initiation interval and names its cause", () => {
    const { workNs, bottleneck, timed } = time('accumulate', [new Float64Array(N), new Float64Array(1), N]);
    assertNear(workNs, N * timed.kernel.loops[0].ii * CYCLE_NS, 0.001);
    assert.equal(bottleneck.id, 'loop-dependence');
    assert.match(bottleneck.description, /sum/);
  });

  it('adds up loops that run one after another, each with its own limit', () => {
    const { workNs } = time('two_passes', [floats(16 * N), floats(16 * N), floats(), N], { banks: [0, 0, 0] });
    assertNear(workNs, (128 * N) / 15.55 + N * CYCLE_NS, 0.02);
  });

  it('does the rest of an unrolled loop in one iteration', () => {
    const [whole, ragged, next] = [800, 807, 808].map((n) => time('unrolled', [floats(), n]).durationNs);
    assert.ok(whole < ragged && ragged <= next + 2 * CYCLE_NS);
  });

  it('takes the latency of a loop for each iteration when work-items are too few to fill it', () => {
    const { workNs, bottleneck, timed } = time('chase', [Uint32Array.of(N, N), floats(2)], { global: [2], local: [2] });
    assertNear(workNs, N * timed.kernel.loops[0].latencyCycles * CYCLE_NS, 0.001);
    assert.equal(bottleneck.id, 'loop-dependence');
  });

  it('waits for the one work-item that runs a loop while the rest of its group skip it', () => {
    const [alone, inGroup] = [1, 64].map((size) =>
      time('first_sums', [floats(), floats(), N], { global: [size], local: [size] }),
    );
    assertNear(inGroup.workNs, alone.workNs, 0.001);
  });

  it('waits for the unit that got the long groups', () => {
    const steps = new Uint32Array(1024).fill(1).fill(1000, 512);
    const uneven = time('chase', [steps, floats(1024)], { global: [1024], local: [128] });
    assertNear(uneven.workNs, 512 * 1000 * CYCLE_NS, 0.02);
    assertNear(causeNs(uneven, 'idle-units'), uneven.workNs / 2, 0.02);
  });

  it('drains the pipeline between groups when local memory has room for only one', () => {
    const { bottleneck, kernel } = time('reverse', [floats(), floats()], { global: [N], local: [64] });
    assert.equal(bottleneck.id, 'barriers');
    const [first, second] = kernel.units[0].groups;
    assert.ok(second.startNs >= first.endNs);
  });

  it('counts all of a million groups and lists the first', () => {
    const run = (groups) => time('mark', [new Uint8Array(8 * groups)], { global: [8 * groups], local: [8] });
    const { kernel, workNs, durationNs } = run(1e6);
    assertNear(workNs, 10 * run(1e5).workNs, 0.01);
    assert.equal(
      kernel.units.reduce((total, unit) => total + unit.groupCount, 0),
      1e6,
    );
    const listed = kernel.units.flatMap((unit) => unit.groups);
    assert.equal(new Set(listed.map(({ group }) => group)).size, MAX_LISTED_GROUPS);
    assert.ok(listed.every(({ startNs, endNs }) => startNs > 0 && startNs < endNs && endNs < durationNs));
  });

  it('is remembered for a launch that repeats, but not once a buffer has moved', () => {
    const { timed, trace, demand } = time('wide', [floats(), floats(), 0, 4096], { banks: [0, 1] });
    assert.equal(timingOf(board).kernel({ ...timed, placements: structuredClone(timed.placements) }, trace), demand);
    const placements = timed.placements.map((placement) => placement && { ...placement, bank: 0 });
    assert.ok(timingOf(board).kernel({ ...timed, placements }, trace).aloneNs > demand.aloneNs);
  });

  it('is shared with a transfer to the same bank, and the excess is contention', () => {
    const { demand } = time('wide', [floats(16 * N), floats(16 * N), 0, N], { banks: [0, 0] });
    const beside = (bank) => {
      const placement = { address: 0, bytes: 2 ** 26, bank };
      return timingOf(board).rates([
        demand,
        timingOf(board).transfer({ direction: 'write', placement, hostAddress: 0 }),
      ]);
    };
    assertNear(beside(0)[0], 0.61, 0.03);
    assertNear(beside(1)[0], 1, 0.001);
    const { bottleneck, causes } = demand.breakDown(2 * demand.aloneNs);
    assert.equal(bottleneck.id, 'contention');
    assert.equal(causeNs({ causes }, 'contention'), demand.aloneNs);
  });
});

describe('the time of kernels on the GPU', () => {
  const time = timerOf(SOURCE, 'tesla_k40m');
  const ITEMS = 2 ** 20;
  const strided = (stride) =>
    time('strided', [floats(ITEMS * stride), floats(ITEMS), stride], { global: [ITEMS], local: [256] });

  it('is set by memory for a copy, and by whole sectors for a stride', () => {
    const [dense, sparse] = [strided(1), strided(8)];
    assertNear((8 * ITEMS) / dense.workNs, 203, 0.05);
    assert.equal(sparse.bottleneck.id, 'memory-waste');
    assertNear(sparse.operations.dramBytes, 36 * ITEMS, 0.01);
    assert.deepEqual(
      dense.kernel.units[1].groups.slice(0, 2).map(({ group }) => group),
      [1, 16],
    );
  });

  it('is all waiting for one work-item', () => {
    assert.equal(time('accumulate', [new Float64Array(N), new Float64Array(1), N]).bottleneck.id, 'latency');
  });
});
