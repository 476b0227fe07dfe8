import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { loadBoard } from '#src/boards/catalog.js';
import { buildDesign } from '#src/model/design/build-design.js';
import { BOARD, HISTOGRAMS, MATRIX_PRODUCTS, MERGE_SORTS } from '../../../validation/spector/designs.js';
import { programOf } from '../../support/compile.js';

describe('kernels with the structure of designs in Spector', () => {
  for (const { source, options, area, clockMhz } of [MATRIX_PRODUCTS, HISTOGRAMS, MERGE_SORTS].flatMap((family) => [
    family[0],
    family[family.length - 1],
  ])) {
    it(`has about the published logic and clock: ${options}`, () => {
      const design = buildDesign(programOf(readFileSync(source, 'utf8'), options), loadBoard(BOARD));
      assert.ok(Math.abs(design.area.alms / area.alms - 1) < 0.2, `${design.area.alms} ALMs against ${area.alms}`);
      assert.ok(Math.abs(design.clockMhz / clockMhz - 1) < 0.2, `${design.clockMhz} MHz against ${clockMhz}`);
    });
  }
});
