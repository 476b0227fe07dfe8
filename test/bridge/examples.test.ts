import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime } from 'fpgacl';
import { buildWithCmakeJs } from '#src/bridge/sdk/cmake.js';
import { packagePath } from '#src/support/package-path.js';
import * as thread1 from '../../host-examples/thread-1-gflops/host.js';
import * as thread2 from '../../host-examples/thread-2-vector-add/host.js';
import * as thread3 from '../../host-examples/thread-3-two-units/host.js';
import * as thread4 from '../../host-examples/thread-4-kernel-size/host.js';
import * as thread5 from '../../host-examples/thread-5-reported-as-one/host.js';
import { requires } from '../support/requires.js';
import { C_TOOLS, run, runWell, scratchFolder } from './support.js';

function durationsIn(output) {
  return [...output.matchAll(/(\d+) ns/g)].map(([, ns]) => Number(ns));
}

/** Runs each TypeScript host on a board of its own. */
function durationsOn({ BOARD }, ...hosts) {
  return hosts.map((host) => {
    const runtime = createRuntime({ boards: [BOARD] });
    const { ns, explanation } = host(runtime);
    runtime.dispose();
    return ns ?? explanation.durationNs;
  });
}

describe("the threads' hosts in C", () => {
  let out: string;
  const play = ({ BOARD }, name, ...options) => runWell(['--board', BOARD, ...options, '--', join(out, name)]);

  before(async function () {
    requires(this, ...C_TOOLS);
    out = scratchFolder();
    await buildWithCmakeJs({ title: 'The C hosts', source: packagePath('host-examples', 'c'), out, definitions: {} });
  });

  it('thread 1 takes as long as in TypeScript', async () => {
    const { stdout } = await play(thread1, 'thread-1-gflops', '--strict');
    assert.deepEqual(durationsIn(stdout), durationsOn(thread1, thread1.timeChain));
  });

  it('thread 3 takes as long as in TypeScript', async () => {
    const { stdout } = await play(thread3, 'thread-3-two-units', '--strict');
    const blends = [1, 2].map((units) => (runtime) => thread3.timeScale(runtime, units, 16));
    const groups = [4, 8].map((count) => (runtime) => thread3.timeGroups(runtime, count));
    assert.deepEqual(durationsIn(stdout), durationsOn(thread3, ...blends, ...groups));
  });

  it('thread 4 takes as long as in TypeScript', async () => {
    const { stdout } = await play(thread4, 'thread-4-kernel-size', '--strict');
    const chains = [256, 512].map((length) => (runtime) => thread4.timeChain(runtime, length));
    assert.deepEqual(durationsIn(stdout), durationsOn(thread4, ...chains));
  });

  it('thread 5 takes as long as in TypeScript, and prints what its failed query left', async () => {
    const { stdout, stderr } = await play(thread5, 'thread-5-reported-as-one');
    const variants = ['-DUNITS=1', '-DUNITS=4', '-DUNITS=4 -DBY_GROUP'];
    const orbits = variants.map((options) => (runtime) => thread5.timeOrbit(runtime, options));
    assert.deepEqual(durationsIn(stdout), durationsOn(thread5, ...orbits));
    assert.match(stdout, /COMPUTE_UNITS: 1\n.*: 2147483647\n.*ITEM_SIZES: \(0, 17, 52\)/);
    assert.match(stderr, /error failed-call.*\n.*clGetDeviceInfo returned CL_INVALID_VALUE/);
  });

  describe("thread 2, in the vendor's way", () => {
    let cwd: string;
    let made: string;
    const onItsBoard = ['--board', thread2.BOARD];
    const host = ['--', 'build/host', 'build/vector_add.aocx'];

    before(async function () {
      requires(this, 'make');
      const copy = scratchFolder();
      cpSync(packagePath('host-examples'), copy, { recursive: true, filter: (path) => !path.endsWith('/build') });
      cwd = join(copy, 'thread-2-vector-add');
      made = (await runWell([...onItsBoard, '--strict', '--', 'make', 'test'], { cwd })).stdout;
    });

    it('builds with aoc and aocl from a Makefile, and takes as long as in TypeScript', () => {
      assert.deepEqual(durationsIn(made), durationsOn(thread2, thread2.timeVectorAdd));
      assert.match(made, / 0 wrong sums/);
    });

    it('takes as long as in TypeScript with two copies of the kernel', async () => {
      const script = 'aoc copies.cl -DCOPIES=2 -fp-relaxed -fpc -o copies.aocx && "$0" copies.aocx';
      const args = [...onItsBoard, '--', 'sh', '-c', script, join(out, 'thread-2-vector-add')];
      const twoCopies = (runtime) => thread2.timeCopies(runtime, 2);
      assert.deepEqual(durationsIn((await runWell(args, { cwd })).stdout), durationsOn(thread2, twoCopies));
    });

    it('is told what to do about an image for another board', async () => {
      const { status, stderr } = await run(['--board', 'pac_a10', ...host], { cwd });
      assert.equal(status, 1);
      assert.match(stderr, /^fpgacl: .*for the board de10_standard_sharedonly.*pac_a10.*--board de10_standard/m);
    });

    it("is told what to do about a vendor's bitstream", async () => {
      writeFileSync(join(cwd, 'real.aocx'), '\x7fELF'.padEnd(4096, '\0'));
      const { stderr } = await run([...onItsBoard, '--', 'build/host', 'real.aocx'], { cwd });
      assert.match(stderr, /^fpgacl: .*bitstream.*fpgacl aoc/m);
    });

    it('is pointed to the other platform names when it finds none that it knows', async () => {
      const { stderr } = await run([...onItsBoard, '--platform', 'altera', ...host], { cwd });
      assert.match(stderr, /no OpenCL platform.*try --platform intel or --platform emulator/s);
    });

    it('has an aocl that names the release, lists the devices and checks an image', async () => {
      const program = 'aocl program acl0 build/vector_add.aocx; aocl program acl1 build/vector_add.aocx';
      const args = [...onItsBoard, '--board', 'pac_a10', '--', 'sh', '-c', `aocl version; aocl diagnose; ${program}`];
      const { status, stdout, stderr } = await run(args, { cwd });
      assert.match(
        stdout,
        /^aocl \d+\.\d.*acl0\nBoard: de10.*acl1\nBoard: pac_a10.*DIAGNOSTIC_PASSED.*Program succeed/s,
      );
      assert.match(stderr, /^aocl: the image is for the board de10_standard_sharedonly/);
      assert.equal(status, 1);
    });
  });
});
