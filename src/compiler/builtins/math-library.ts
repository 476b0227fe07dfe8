import { readFileSync } from 'node:fs';
import { packagePath } from '../../support/package-path.js';
import { compileWasm } from '../clang/wasm-module.js';
import { C_FUNCTIONS } from './math-functions.js';

let library: WebAssembly.Module | undefined;

/**
 * The functions that `callMath` names, in a module with no imports and a memory of its own. Being WebAssembly, they
 * give the same bits on every machine, which JavaScript's `Math` does not promise.
 */
export function mathLibrary(): WebAssembly.Module {
  library ??= new WebAssembly.Module(
    compileWasm({
      source: readFileSync(packagePath('src', 'compiler', 'builtins', 'math-library.c'), 'utf8'),
      linkFlags: C_FUNCTIONS.flatMap((name) => [`--export=${name}`, `--export=${name}f`]),
    }),
  );
  return library;
}
