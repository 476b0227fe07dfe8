import { existsSync } from 'node:fs';

/** `FPGACL_BOARD` has commas between boards, and a backslash before a comma in a path. One path alone needs none. */
export function splitBoardList(text: string): string[] {
  return existsSync(text) ? [text] : text.split(/(?<!\\),/).map((board) => board.trim().replaceAll('\\,', ','));
}

export function joinBoardList(boards: readonly string[]): string {
  return boards.map((board) => board.replaceAll(',', '\\,')).join(',');
}
