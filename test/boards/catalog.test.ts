import assert from 'node:assert/strict';
import { peakBandwidth, sourceOf } from '#src/boards/board.js';
import { checkedBoard } from '#src/boards/board-schema.js';
import { listBoards, loadBoard } from '#src/boards/catalog.js';

function figurePaths(group, prefix = '') {
  return Object.entries(group).flatMap(([key, value]) => {
    if (typeof value === 'string') return [];
    return typeof value === 'object' && !Array.isArray(value) ? figurePaths(value, `${prefix}${key}.`) : prefix + key;
  });
}

describe('the built-in boards', () => {
  it('have the published memory bandwidth, under their vendor names', () => {
    const bandwidths = listBoards().map((board) => [board.name, Number(peakBandwidth(board).toFixed(1))]);
    assert.deepEqual(Object.fromEntries(bandwidths), {
      p385a_sch_ax115: 34.1,
      pcie385n_d5: 25.6,
      de10_standard_sharedonly: 6.4,
      de5net_a7: 25.6,
      de1soc_sharedonly: 6.4,
      de10_nano_sharedonly: 6.4,
      a10gx: 19.2,
      p520_max_sg280l: 76.8,
      s10gx: 14.9,
      s10mx_hbm_es: 409.6,
      pac_a10: 34.1,
      pac_s10_dc: 76.8,
      p520_hpc_sg280l: 76.8,
      tesla_k40m: 288.4,
    });
  });

  for (const board of listBoards()) {
    it(`give a source for each figure of ${board.name}, and obey the rules of board files`, () => {
      assert.deepEqual(
        figurePaths(board).filter((path) => !sourceOf(board, path)),
        [],
      );
      assert.deepEqual(checkedBoard(board), board);
    });
  }

  it('are listed when a name is unknown', () => {
    assert.throws(() => loadBoard('de5net'), { name: 'BoardError', message: /no board named "de5net".*de5net_a7/ });
  });
});
