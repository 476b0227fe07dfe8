import { IrError } from './ir-error.js';
import { sizeOf } from './layout.js';
import { readNotes } from './notes.js';
import { attachRtlModels, readKernel } from './text/kernel-reader.js';
import { Metadata } from './text/metadata.js';
import { ModuleText } from './text/module.js';
import { TypeReader } from './text/type-reader.js';
import { VariableReader } from './text/variable-reader.js';
import type { Program } from './types.js';

/** Reads the IR that `compile` or `linkObjects` gave. Throws `IrError`, and nothing else, if it is damaged. */
export function readProgram(ir: string): Program {
  try {
    return read(ir);
  } catch (cause) {
    throw new IrError(`the program's IR cannot be read: ${(cause as Error).message}`, { cause });
  }
}

function read(ir: string): Program {
  const notes = readNotes(ir);
  const module = new ModuleText(ir);
  const types = new TypeReader(module.types);
  const variables = new VariableReader(module.globals, types, notes.variables);
  const context = { types, variables, metadata: new Metadata(module.metadata), notes };
  const kernels = module.kernels.map((kernel) => readKernel(kernel, context));
  for (const { blocks } of kernels) attachRtlModels(blocks, module.functions, context);
  if (kernels.length !== notes.kernels.length) throw new IrError('a kernel is missing');
  // A channel is part of the design even when no kernel uses it.
  for (const { name, attributes } of notes.variables) {
    if (module.globals.has(name) && attributes.some(([attribute]) => attribute === 'channel')) variables.variable(name);
  }
  for (const [name, base64] of notes.tables ?? []) {
    const table = variables.variable(name);
    table.contents = Buffer.from(base64, 'base64');
    if (table.contents.length !== sizeOf(table.type)) throw new IrError(`the table '${name}' has the wrong size`);
  }
  return { kernels, variables: variables.used };
}
