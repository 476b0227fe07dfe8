/** An RTL function's C model gives its results, and its declared latency stands for its hardware. */
import { CompileError } from '../compile-error.js';
import { CHANNEL_FUNCTIONS } from '../dialect/prelude.js';
import { RTL_LATENCY, RTL_PREFIX } from '../ir/notes.js';
import { type FunctionText, ModuleText, printModule } from '../ir/text/module.js';
import type { CallGraph } from '../optimise/call-graph.js';
import type { BuildLog } from '../source/build-log.js';

const SIDE_EFFECTS = '!fpgacl.rtl.effects';

export interface RtlFunction {
  name: string;
  latencyCycles: number;
  hasSideEffects: boolean;
}

/** Marks the models in an object's IR, in a way that survives linking. */
export function markRtlFunctions(ir: string, functions: readonly RtlFunction[]): string {
  const module = new ModuleText(ir);
  for (const { name, latencyCycles, hasSideEffects } of functions) {
    const definition = module.functions.get(name);
    if (!definition) throw CompileError.saying(`the C model does not define the RTL function '${name}'`);
    const marks = `${RTL_LATENCY} !{i32 ${latencyCycles}}${hasSideEffects ? ` ${SIDE_EFFECTS} !{}` : ''}`;
    definition.header = definition.header.replace(/\{$/, `${marks} {`);
  }
  return printModule(module);
}

/** Hides each model's body from its callers, so that a call stays one operation. Call once the rest is set to be inlined. */
export function keepRtlCalls(module: ModuleText, calls: CallGraph, log: BuildLog): void {
  for (const definition of module.functions.values()) {
    const reached = calls.reachedFrom(definition);
    if (!definition.header.includes(` ${RTL_LATENCY} `) || reached.size === 0) continue;
    const { name } = definition;
    if (/[ (]ptr /.test(definition.header) || [...reached].some((callee) => CHANNEL_FUNCTIONS.has(callee))) {
      log.noteOnce(`the RTL function '${name}' uses a pointer, struct or channel, so it is timed as its C model`);
      continue;
    }
    // LLVM assumes nothing from the body of a weak function.
    definition.header = definition.header
      .replace('define internal ', 'define weak ')
      .replace('alwaysinline ', `noinline willreturn memory(${effectsOf(definition, reached)}) `);
    for (const user of module.functions.values()) {
      const rename = (line: string): string => line.replace(` @${name}(`, ` @${RTL_PREFIX}${name}(`);
      Object.assign(user, { header: rename(user.header), body: user.body.map(rename) });
    }
  }
}

function effectsOf({ header }: FunctionText, reached: ReadonlySet<string>): string {
  return header.includes(SIDE_EFFECTS) || reached.has('printf') ? 'read, inaccessiblemem: readwrite' : 'none';
}
