import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import cl from 'fpgacl';
import { decodeImage, encodeImage, ImageError } from '#src/runtime/binary/format.js';
import { assertFails, openHost } from '../../support/host.js';

const BOARD = 'p385a_sch_ax115';
/** Made by the first release. It must load for as long as the format's version 1 is supported. */
const IMAGE = readFileSync(new URL('version-1.aocx', import.meta.url));

const load = (host, image) => cl.clCreateProgramWithBinary(host.context, [host.device], [image]);

describe('.aocx images', () => {
  it('runs an image of version 1 at the clock that it was built with', () => {
    const host = openHost();
    const kernel = cl.clCreateKernel(load(host, IMAGE), 'scale');
    const data = host.buffer(Int32Array.of(1, 2));
    cl.clSetKernelArg(kernel, 0, data);
    cl.clSetKernelArg(kernel, 1, 3);
    const event = host.launch(kernel, 2);
    assert.deepEqual(host.read(data), [3, 6]);
    assert.equal(host.runtime.explain(event).clockMhz, 123);
  });

  it('says what is wrong, and what to do', () => {
    const host = openHost();
    const refuses = (image, message) => assertFails(() => load(host, image), 'CL_INVALID_BINARY', message);
    refuses(Buffer.from('\x7fELF\x01\x01'), /vendor's bitstreams.*fpgacl aoc KERNEL\.cl -board=p385a_sch_ax115/);
    refuses(Buffer.from('kernel void k() {}'), /not an fpgacl image/);
    refuses(IMAGE.subarray(0, 100), /cut short at 100 of its \d+ bytes/);
    refuses(Uint8Array.from(IMAGE).with(8, 2), /version 2.*update fpgacl/);
    refuses(Uint8Array.from(IMAGE).with(200, 0), /damaged/);
    refuses(encodeImage({ ...decodeImage(IMAGE, BOARD), ir: 'define nonsense {' }), /./);
  });

  it('takes a terminating zero after the image', () => {
    assert.deepEqual(decodeImage(Uint8Array.of(...IMAGE, 0), BOARD), decodeImage(IMAGE, BOARD));
  });

  it('refuses every change of a byte and every cut', () => {
    const position = fc.oneof(fc.nat(48), fc.nat(IMAGE.length - 1));
    const property = fc.property(position, fc.integer({ min: 1, max: 255 }), (at, flip) => {
      assert.throws(() => decodeImage(Uint8Array.from(IMAGE).with(at, IMAGE[at] ^ flip), BOARD), ImageError);
      assert.throws(() => decodeImage(IMAGE.subarray(0, at), BOARD), ImageError);
    });
    fc.assert(property, { seed: 5, numRuns: 1000 });
  });

  it('refuses contents of the wrong shape under a right checksum', () => {
    const contents = decodeImage(IMAGE, BOARD);
    const notText = fc.jsonValue().filter((value) => typeof value !== 'string');
    const property = fc.property(fc.constantFrom(...Object.keys(contents)), notText, (field, value) => {
      assert.throws(() => decodeImage(encodeImage({ ...contents, [field]: value }), BOARD), ImageError);
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });
});
