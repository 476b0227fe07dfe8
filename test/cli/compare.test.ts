import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { compareGroup } from '#src/explore/compare/compare.js';
import { balancedMedian, tally } from '#src/explore/compare/tally.js';
import cl from '#src/index.js';
import { openHost } from '../support/host.js';
import { HEADER, imageOf, OLD_SECTIONS, partsOf, SOURCE, scratchFolder, scriptOf } from '../vendor-reports/samples.js';
import { fpgacl, fpgaclJson } from './command.js';

describe('fpgacl compare', () => {
  const { root, write, project } = scratchFolder();
  // An Arria 10 carries a float sum at an II of 3.
  const [right, wrong] = [3, 7].map((ii) => scriptOf(partsOf(ii)));

  it("builds the source in a report with its flags, and prints the vendor's verdicts beside ours", () => {
    const { status, stdout } = fpgacl('compare', project('wrong', wrong));
    assert.equal(status, 0);
    assert.match(stdout, /a10gx, release 17\.1/);
    assert.match(stdout, /! +loop +4 +pipelined, II 7 +pipelined, II 3\n/);
    assert.match(stdout, /\n +load +4 +32-bit prefetching +32-bit prefetching\n/);
    assert.match(stdout, /Design +ALMs +67,900 +40,000 +[\d,]+\n/);
    assert.match(stdout, /Innermost II +1 +1 +0%/);
    assert.doesNotMatch(fpgacl('compare', '--differences', join(root, 'wrong')).stdout, /prefetching|67,900/);
  });

  it('weighs each path the same, and counts a repeated loop once', () => {
    for (const name of ['many/a', 'many/b', 'many/c']) project(name, right);
    project('many/d', wrong);
    const { agreements } = tally([join(root, 'many'), project('one', right)].map((path) => compareGroup(path, {})));
    assert.deepEqual(
      agreements.find(({ measure }) => measure === 'innermostIi'),
      { measure: 'innermostIi', groups: 2, items: 3, share: 0.75 },
    );
    assert.equal(balancedMedian([[1, 1, 1, 1, 1], [2], [3]]), 2);
    assert.equal(balancedMedian([[1], [2]]), 1.5);
  });

  it('goes on past a damaged report, and then fails', () => {
    const { status, stdout, stderr } = fpgacl(
      'compare',
      '--json',
      project('bad', 'var loopsJSON={'),
      project('one', right),
    );
    assert.equal(status, 1);
    assert.match(stderr, /^fpgacl: cannot read the report .*bad: loopsJSON in report_data.js is damaged/);
    assert.deepEqual(
      JSON.parse(stdout).groups.map(({ builds, failures }) => [builds.length, failures.length]),
      [
        [0, 1],
        [1, 0],
      ],
    );
  });

  it('asks for the source of an image that has none, and takes the one given', () => {
    const sections = Object.entries(OLD_SECTIONS).filter(([name]) => !name.startsWith('source'));
    const image = write('bin/bare.aocx', imageOf(Object.fromEntries(sections)));
    assert.match(compareGroup(image, {}).failures[0].message, /holds no source.*--source/);
    write('inc/step.h', HEADER);
    const [build] = fpgaclJson('compare', image, '--source', write('kernels/other.cl', SOURCE)).groups[0].builds;
    assert.deepEqual([build.board, build.release, build.clockMhz.fitted], ['de5net_a7', 16.1, 233.33]);
    assert.equal(build.kernels[0].items[0].agrees.innermostIi, true);
  });
});

describe('-measured-report', () => {
  const { root, write, project } = scratchFolder();
  const source = `#define STEP 1${SOURCE.slice(SOURCE.indexOf('\n'))}`;

  function cyclesPerIteration(host, program, mhz: number): number {
    const kernel = cl.clCreateKernel(program, 'sum');
    for (const index of [0, 1]) cl.clSetKernelArg(kernel, index, cl.clCreateBuffer(host.context, 0, 4e5));
    cl.clSetKernelArg(kernel, 2, 1e5);
    const event = cl.clEnqueueTask(host.queue, kernel);
    cl.clFinish(host.queue);
    const [start, end] = [cl.CL_PROFILING_COMMAND_START, cl.CL_PROFILING_COMMAND_END].map((stamp) =>
      Number(cl.clGetEventProfilingInfo(event, stamp)),
    );
    return Math.round(((end - start) * mhz) / 1e7) / 10;
  }

  it("runs a kernel at the report's clock and II, from an image that no longer has the report", () => {
    const host = openHost({ boards: ['a10gx'] });
    const program = host.build(source, `-measured-report="${project('real')}"`);
    const binaries = cl.clGetProgramInfo(program, cl.CL_PROGRAM_BINARIES);
    rmSync(join(root, 'real'), { recursive: true });
    const later = openHost({ boards: ['a10gx'] });
    const loaded = cl.clCreateProgramWithBinary(later.context, [later.device], binaries);
    cl.clBuildProgram(loaded, null, '');
    assert.ok(Math.abs(cyclesPerIteration(later, loaded, 233.33) - 7) <= 0.1);
  });

  it('yields to a clock that is given too, and warns of a loop that has moved', () => {
    const flags = ['-board=a10gx', `-measured-report=${project('other')}`, '-o', join(root, 'sum.aocx'), '-report'];
    const { stdout } = fpgacl('aoc', write('sum.cl', source), ...flags, '-measured-fmax=100');
    assert.match(stdout, /100 MHz[\s\S]*II 7[\s\S]*a real build has this II/);
    const { stderr } = fpgacl('aoc', write('moved.cl', `${'\n'.repeat(9)}${source}`), ...flags);
    assert.match(stderr, /no pipelined loop at line 4/);
  });

  it('is refused when the report cannot be read', () => {
    assert.throws(() => openHost().build(source, '-measured-report=nowhere'), /cannot read the report nowhere/);
  });
});
