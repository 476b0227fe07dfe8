import assert from 'node:assert/strict';
import { createRuntime } from 'fpgacl';
import { assertNear, causeNs } from '../test/model/timing/assertions.js';
import { busyUnits, designOf } from './thread.js';
import * as gflops from './thread-1-gflops/host.js';
import * as vectorAdd from './thread-2-vector-add/host.js';
import * as twoUnits from './thread-3-two-units/host.js';
import * as kernelSize from './thread-4-kernel-size/host.js';
import * as reportedAsOne from './thread-5-reported-as-one/host.js';

/** Runs a host's function on a runtime of its own. */
function on(board, host, ...args) {
  const runtime = createRuntime({ boards: [board] });
  try {
    return host(runtime, ...args);
  } finally {
    runtime.dispose();
  }
}

describe('thread 1: more GFLOPS than the chip has', () => {
  /** 1,518 DSPs, each a multiply-add a cycle at their highest clock of 482 MHz. */
  const CEILING_GFLOPS = (1518 * 2 * 482) / 1000;
  const run = (options) => on(gflops.BOARD, gflops.timeChain, options);

  it('builds the chain once, so the formula is above the ceiling and the real rate below it', () => {
    const { assumedGflops, realGflops, explanation, results } = run('');
    assert.ok(results.every((result) => result === 1025));
    assertNear(designOf(explanation).area.dsps, 1024, 0.01);
    assert.ok(realGflops < CEILING_GFLOPS && CEILING_GFLOPS < assumedGflops);
    assertNear(assumedGflops / realGflops, 16, 0.01);
  });

  it('does not fit when the chain depends on the work-item', () => {
    assert.throws(() => run('-DPER_ITEM'), { code: 'CL_BUILD_PROGRAM_FAILURE', message: /16,\d{3} DSP.*1,518/ });
  });

  it('spends nothing on a chain whose result is unused', () => {
    const { explanation } = run('-DUNUSED');
    assert.equal(designOf(explanation).area.dsps, 0);
    assert.equal(explanation.operations.float, 0);
  });
});

describe('thread 2: attributes lose to hand-made copies', () => {
  const ms = (options) => on(vectorAdd.BOARD, vectorAdd.timeVectorAdd, options).ns / 1e6;
  const copiesMs = (copies, options) => on(vectorAdd.BOARD, vectorAdd.timeCopies, copies, options).ns / 1e6;

  it('gives the three times within 10% with the clock pinned', () => {
    assertNear(ms('-measured-fmax=146'), 29, 0.1);
    assertNear(ms('-DSIMD=16 -measured-fmax=140'), 19, 0.1);
    assertNear(copiesMs(2, '-measured-fmax=140'), 20, 0.1);
  });

  it('gives them within 20% with the clock estimated, no gain from more copies, and a loss from each unit', () => {
    const [plain, two, three, four] = [ms(''), copiesMs(2), copiesMs(3), copiesMs(4)];
    assertNear(plain, 29, 0.2);
    assertNear(ms('-DSIMD=16'), 19, 0.2);
    assertNear(two, 20, 0.2);
    // Memory is the limit from two copies on. What is left depends on which DRAM banks the buffers start in.
    for (const more of [three, four]) assertNear(more, two, 0.1);
    const twoUnits = ms('-DUNITS=2');
    assert.ok(plain < twoUnits && twoUnits < ms('-DUNITS=4'));
  });
});

describe('thread 3: two compute units, 30% slower', () => {
  const scale = (...args) => on(twoUnits.BOARD, twoUnits.timeScale, ...args);
  const groups = (count) => on(twoUnits.BOARD, twoUnits.timeGroups, count);
  const order = ({ explanation }) => explanation.units.map((unit) => unit.groups.map(({ group }) => group));

  it('slows a memory-bound kernel through memory, lowers the clock, and takes more logic', () => {
    const [one, two] = [scale(1, 16), scale(2, 16)];
    const sameClock = scale(2, 16, `-measured-fmax=${one.explanation.clockMhz}`);
    assert.match(one.explanation.bottleneck.id, /^memory/);
    assert.ok(1.05 * one.ns < sameClock.ns && 1.05 * one.ns < two.ns);
    assert.ok(two.explanation.clockMhz < one.explanation.clockMhz);
    assert.ok(designOf(two.explanation).area.alms > 1.15 * designOf(one.explanation).area.alms);
    assert.equal(on(twoUnits.BOARD, twoUnits.queryUnits), 1);
  });

  it('gains from wider vectors', () => {
    assert.ok(scale(1, 4).ns > 1.3 * scale(1, 16).ns);
  });

  it('gives the first unit four groups before the second gets one', () => {
    const [four, eight] = [groups(4), groups(8)];
    assert.deepEqual(order(four), [[0, 1, 2, 3], []]);
    assert.deepEqual(order(eight), [
      [0, 1, 2, 3],
      [4, 5, 6, 7],
    ]);
    assertNear(causeNs(four.explanation, 'idle-units'), four.ns / 2, 0.01);
    assertNear(eight.ns, four.ns, 0.01);
  });

  it('is slower when a small modulus picks the address', () => {
    const [byId, byModulus] = ['by_id', 'by_modulus'].map((name) => on(twoUnits.BOARD, twoUnits.timePattern, name));
    assert.ok(byModulus.ns > 3 * byId.ns);
    assert.ok(byModulus.explanation.operations.dramBytes > 3 * byId.explanation.operations.dramBytes);
  });
});

describe('thread 4: a longer kernel scores higher', () => {
  it('gives both figures and their ratio, from one fixed cost, the same stores and twice the arithmetic', () => {
    const [short, long] = [256, 512].map((length) => on(kernelSize.BOARD, kernelSize.timeChain, length));
    assertNear(short.gflops, 1696.5, 0.15);
    assertNear(long.gflops, 2043.74, 0.15);
    assertNear(long.gflops / short.gflops, 2043.74 / 1696.5, 0.05);
    const growth = (cause) => causeNs(long.explanation, cause) / causeNs(short.explanation, cause);
    assertNear(growth('launch'), 1, 0.01);
    assertNear(growth(/^memory/), 1, 0.01);
    assertNear(growth('arithmetic'), 2, 0.02);
    assert.equal(on(kernelSize.BOARD, twoUnits.queryUnits), 15);
  });
});

describe('thread 5: four compute units, reported as one', () => {
  const orbit = (options) => on(reportedAsOne.BOARD, reportedAsOne.timeOrbit, options);

  it('asks for 4, reports 1, builds 4 and keeps 1 busy', () => {
    const { explanation, ns } = orbit('-DUNITS=4');
    const { asked, reported, built } = designOf(explanation).attributes.find(
      (a) => a.attribute === 'num_compute_units',
    );
    assert.deepEqual([asked, reported, built, busyUnits(explanation)], ['4', '1', '4', 1]);
    assert.equal(explanation.bottleneck.id, 'idle-units');
    assert.ok(ns >= orbit('-DUNITS=1').ns);
  });

  it('speeds up nearly fourfold once the kernel uses its group id', () => {
    const speedUp = (clock) => orbit(`-DUNITS=1 ${clock}`).ns / orbit(`-DUNITS=4 -DBY_GROUP ${clock}`).ns;
    assertNear(speedUp('-measured-fmax=300'), 4, 0.03);
    assertNear(speedUp(''), 4, 0.15);
  });

  it("answers as the board does, and leaves the failed query's array untouched", () => {
    assert.deepEqual(on(reportedAsOne.BOARD, reportedAsOne.queryDevice), {
      computeUnits: 1,
      maxGroupSize: 2147483647,
      maxItemSizes: [2147483647, 2147483647, 2147483647],
      tooSmall: { status: -30, printed: [0, 17, 52] },
    });
  });
});
