import assert from 'node:assert/strict';
import { explainFile, listBoards } from 'fpgacl';
import { fpgaclJson, kernelFile } from '../cli/command.js';

const ADD = kernelFile('add.cl');

describe('explainFile', () => {
  it('gives what the command prints', () => {
    const explained = explainFile(ADD, { buildOptions: '-DUNITS=4', global: [512], args: { x: 'ramp', y: [1, 2] } });
    const printed = fpgaclJson('explain', ADD, '-DUNITS=4', '--global', '512', '--arg', 'x=ramp', '--arg', 'y=1,2');
    assert.deepEqual(JSON.parse(JSON.stringify(explained)), printed);
  });

  it('gives a design without a launch, with channels too', () => {
    const { kernels, durationNs } = explainFile(kernelFile('pipeline.cl'));
    assert.deepEqual(
      kernels.map(({ name, launch }) => launch ?? name),
      ['source', 'smooth', 'sink'],
    );
    assert.equal(durationNs, undefined);
  });

  it('varies the attributes, and gives a design that does not fit', () => {
    const { kernels, fits, misfit } = explainFile(ADD, {
      board: 'de10_standard_sharedonly',
      simd: 16,
      computeUnits: 16,
    });
    assert.deepEqual([kernels[0].simd, kernels[0].computeUnits, fits], [16, 16, false]);
    assert.match(misfit, /does not fit/);
  });

  it('takes a typed array as a whole buffer', () => {
    const x = new Float32Array(200).subarray(100);
    assert.equal(explainFile(ADD, { global: [100], args: { x } }).arguments.add[0], 'x = 400 bytes');
    assert.throws(() => explainFile(ADD, { global: [101], args: { x } }), /add\.cl:8.*x = 400 bytes/s);
  });

  it('names a wrong option', () => {
    assert.throws(() => explainFile(ADD, { globl: [1] }), /no option globl/);
    assert.throws(() => explainFile(ADD, { global: [0] }), /global\[0\] must be a whole number/);
    assert.throws(() => explainFile(ADD, { args: { x: 'many' } }), /args\.x must be a number/);
  });
});

describe('listBoards', () => {
  it('names the boards that the command lists', () => {
    const printed = fpgaclJson('boards').map(({ name, title, chip, kind }) => ({ name, title, chip, kind }));
    assert.deepEqual(listBoards(), printed);
  });
});
