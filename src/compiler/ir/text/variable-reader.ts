import { IrError } from '../ir-error.js';
import { alignmentOf, sizeOf } from '../layout.js';
import { type Notes, toAttributes } from '../notes.js';
import type { ChannelDeclaration, Constant, Variable } from '../types.js';
import { Cursor } from './cursor.js';
import { readAddressSpace, type TypeReader } from './type-reader.js';
import { type Scope, ValueReader } from './value-reader.js';

/** Clang names a kernel's variable `kernel.variable`, and a private array's initial value `__const.kernel.variable`. */
function sourceName(name: string): string {
  const parts = name.replace(/^__const\./, '').split('.');
  return parts.length > 1 && parts[0] !== '' && !/^\d/.test(parts[1]) ? parts[1] : name;
}

function channelDeclaration(variable: Variable): ChannelDeclaration {
  const dimensions: number[] = [];
  let item = variable.type;
  for (; item.kind === 'array'; item = item.element) dimensions.push(item.length);
  return { dimensions, itemBytes: sizeOf(item), depth: Number(variable.attributes.get('depth')?.[0] ?? 0) };
}

/** Reads program-scope variables as they are asked for. */
export class VariableReader implements Scope {
  private readonly variables = new Map<string, Variable>();
  private readonly notes: Map<string, Notes['variables'][number]>;
  private readonly values: ValueReader;

  constructor(
    private readonly definitions: ReadonlyMap<string, string>,
    types: TypeReader,
    notes: Notes['variables'] = [],
  ) {
    this.notes = new Map(notes.map((note) => [note.name, note]));
    this.values = new ValueReader(types, this);
  }

  /** Those asked for so far, in the order of their definitions. */
  get used(): Variable[] {
    return [...this.definitions.keys()].flatMap((name) => this.variables.get(name) ?? []);
  }

  variable(name: string): Variable {
    return this.variables.get(name) ?? this.read(name);
  }

  local(name: string): never {
    throw new IrError(`an initial value refers to ${name}`);
  }

  compute(): never {
    throw new IrError('an initial value that converts a pointer is not supported');
  }

  private read(name: string): Variable {
    const definition = this.definitions.get(name);
    if (definition === undefined) throw new IrError(`the variable '${name}' is not defined`);
    const cursor = new Cursor(definition);
    while (!['addrspace', 'global', 'constant'].includes(cursor.peek())) cursor.next();
    const space = readAddressSpace(cursor);
    cursor.accept('externally_initialized');
    cursor.next();
    const type = this.values.types.read(cursor);
    const note = this.notes.get(name);
    const variable: Variable = {
      name: sourceName(name),
      space,
      type,
      alignment: Number(cursor.trailing('align') ?? alignmentOf(type)),
      attributes: toAttributes(note?.attributes),
      location: note?.location,
    };
    this.variables.set(name, variable);
    if (variable.attributes.has('channel')) variable.channel = channelDeclaration(variable);
    else if (space !== 'local') variable.initializer = this.values.read(cursor, type) as Constant;
    return variable;
  }
}
