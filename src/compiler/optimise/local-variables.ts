import { LOCAL_ADDRESS } from '../dialect/function-variables.js';
import { plainName } from '../ir/text/cursor.js';
import type { ModuleText } from '../ir/text/module.js';

const USE = new RegExp(`(?<== )call [^@]*@${LOCAL_ADDRESS}\\([^@]*(@(?:"[^"]*"|[-\\w.$]+))\\)(?: #\\d+)?`);

/** Moves the stand-ins that `rewriteFunctionVariables` declared into local memory. All calls of a function share them. */
export function placeLocalVariables(module: ModuleText): void {
  if (!module.declarations.delete(LOCAL_ADDRESS)) return;
  const place = (_: string, variable: string): string => {
    const name = plainName(variable);
    const definition = module.globals.get(name) ?? '';
    module.globals.set(name, definition.replace('addrspace(2) constant', 'addrspace(3) global'));
    return `getelementptr i8, ptr addrspace(3) ${variable}, i64 0`;
  };
  for (const definition of module.functions.values()) {
    definition.body = definition.body.map((line) => line.replace(USE, place));
  }
}
