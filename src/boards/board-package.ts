import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BoardError } from './board.js';
import { parseXml } from './board-spec.js';

export const BOARD_SPEC = 'board_spec.xml';

export interface BoardPackage {
  /** The path of each board's `board_spec.xml`, by the board's name. */
  specs: Map<string, string>;
  defaultBoard: string | undefined;
}

/** A board support package: a folder for each board, under the one that `board_env.xml` names. Empty if there is none. */
export function readBoardPackage(root: string): BoardPackage {
  const environment = join(root, 'board_env.xml');
  let hardware = join(root, 'hardware');
  let defaultBoard: string | undefined;
  if (existsSync(environment)) {
    try {
      const text = new TextDecoder().decode(readFileSync(environment));
      const element = parseXml(text, 'board_env').getElementsByTagName('hardware').item(0);
      hardware = join(root, element?.getAttribute('dir') ?? 'hardware');
      defaultBoard = element?.getAttribute('default') ?? undefined;
    } catch (cause) {
      throw new BoardError(`Cannot use ${environment}: ${(cause as Error).message}`, { cause });
    }
  }
  const folder = existsSync(hardware) ? hardware : root;
  const names = existsSync(join(folder, '/')) ? readdirSync(folder).sort() : [];
  const specs = names
    .map((name) => [name, join(folder, name, BOARD_SPEC)] as const)
    .filter(([, path]) => existsSync(path));
  return { specs: new Map(specs), defaultBoard: defaultBoard ?? specs[0]?.[0] };
}
