import type { Board } from '../../boards/board.js';

/** What the vendor's compiler predefines for a board. */
export function boardMacros({ kind, name }: Board): Record<string, number> {
  if (kind !== 'fpga') return {};
  const variant = name.replace(/\W/g, '_');
  return { ALTERA_CL: 1, INTELFPGA_CL: 1, [`AOCL_BOARD_${variant}`]: 1, [`ACL_BOARD_${variant}`]: 1 };
}
