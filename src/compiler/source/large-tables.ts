/**
 * Clang takes microseconds over each number of a table, in each of its passes. So a large table of plain numbers is
 * taken out of the preprocessed source, converted here once clang has given its type, and stored beside the IR.
 */
import { product } from '../../support/numbers.js';
import { sizeOf } from '../ir/layout.js';
import type { TableContents } from '../ir/notes.js';
import { Cursor } from '../ir/text/cursor.js';
import { ModuleText, printModule } from '../ir/text/module.js';
import { TypeReader } from '../ir/text/type-reader.js';
import type { Type } from '../ir/types.js';
import type { ByteText } from './text.js';

const MIN_TABLE_TEXT_BYTES = 2 ** 18;
const DEFINITION = /\b(\w+)\s*((?:\[[^\][]*\]\s*)+)=\s*(?=\{)/g;
const LINE_MARKER = /^#(?:line)? \d+ .*$/gm;
const INTEGER = /^(?:[-+]?(?:0|[1-9]\d*)|(?:0x[\da-f]+|[1-9]\d*|0)[ul]*)$/i;
const DECIMAL = /^[-+]?(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d+)?(f?)$/i;
/** The low bits of a double that lies halfway between two floats, where rounding a literal twice can go wrong. */
const HALFWAY = 2 ** 28;

export interface LargeTable {
  name: string;
  /** The items between each pair of braces, by depth. */
  shape: number[];
  isSized: boolean;
  literals: string[];
}

/** The source with zeros in each such table, and every line where it was. */
export function liftTables(source: ByteText): { source: ByteText; tables: LargeTable[] } {
  const tables: LargeTable[] = [];
  let kept = '';
  let position = 0;
  for (const { 0: head, 1: name, 2: dimensions, index } of source.matchAll(DEFINITION)) {
    const start = index + head.length;
    const end = source.indexOf(';', start);
    const text = start >= position && end - start >= MIN_TABLE_TEXT_BYTES ? source.slice(start, end) : '';
    const items = text && readItems(text.replace(LINE_MARKER, ''));
    if (!items) continue;
    const isSized = !/^\[\s*\]/.test(dimensions);
    tables.push({ name, isSized, ...items });
    const lines = text.match(/\n(?:#.*)?/g) ?? [];
    // Clang folds no reads of a weak variable, which cannot be static.
    const declaration = source.slice(position, index).replace(/\bstatic\b(?=[^;}]*$)/, '');
    kept += `${declaration}${head.replace(/=\s*$/, '__attribute__((weak)) $&')}{[${isSized ? 0 : items.shape[0] - 1}] = 0}${lines.join('')}`;
    position = end;
  }
  return { source: kept + source.slice(position), tables };
}

/** Undefined unless the braces nest evenly, with one word in each place. */
function readItems(text: string): Pick<LargeTable, 'shape' | 'literals'> | undefined {
  const [shape, counts, literals]: [number[], number[], string[]] = [[], [], []];
  let depth: number | undefined;
  let wantsItem = true;
  for (const token of text.match(/[^\s,{}]+|\S/g) ?? []) {
    if (token === '}') {
      const count = counts.pop();
      shape[counts.length] ??= count ?? 0;
      if (!count || count !== shape[counts.length]) return undefined;
    } else if (wantsItem === (token === ',') || (counts.length === 0 && shape.length > 0)) return undefined;
    else if (token !== ',') {
      if (counts.length > 0) counts[counts.length - 1]++;
      if (token === '{') counts.push(0);
      else {
        depth ??= counts.length;
        if (depth !== counts.length) return undefined;
        literals.push(token);
      }
    }
    wantsItem = token === '{' || token === ',';
  }
  return counts.length === 0 ? { shape, literals } : undefined;
}

export interface TableSettings {
  /** `-cl-single-precision-constant`. */
  isSinglePrecision: boolean;
  /** The IR cannot tell a `bool` from a `char`. */
  mayBeBool: boolean;
}

/** Keeps LLVM from folding the tables' zeros, and gives their real bytes. Undefined if clang has to read one after all. */
export function convertTables(
  ir: string,
  tables: readonly LargeTable[],
  settings: TableSettings,
): { ir: string; contents: TableContents } | undefined {
  const module = new ModuleText(ir);
  const contents: TableContents = [];
  for (const table of tables) {
    const [, type, rest] =
      /addrspace\(2\) constant (\[.*\]) (zeroinitializer.*)/.exec(module.globals.get(table.name) ?? '') ?? [];
    const isUnique = tables.every((other) => other === table || other.name !== table.name);
    const bytes = type && isUnique && bytesOf(table, new TypeReader(module.types).read(new Cursor(type)), settings);
    if (!bytes) return undefined;
    module.globals.set(table.name, `addrspace(2) externally_initialized constant ${type} ${rest}`);
    contents.push([table.name, bytes.toString('base64')]);
  }
  return { ir: printModule(module), contents };
}

function bytesOf({ shape, isSized, literals }: LargeTable, type: Type, settings: TableSettings): Buffer | undefined {
  const dimensions: number[] = [];
  let element = type;
  for (; element.kind === 'array'; element = element.element) dimensions.push(element.length);
  const size = sizeOf(element);
  const isFlat = shape.length === 1 && isSized;
  const fits = literals.length <= product(dimensions) && (isFlat || `${shape.slice(1)}` === `${dimensions.slice(1)}`);
  if (!fits || !(element.kind === 'int' || (element.kind === 'float' && size > 2))) return undefined;
  const bytes = Buffer.alloc(sizeOf(type));
  for (const [index, literal] of literals.entries()) {
    const value = numberOf(literal, element.kind === 'float', settings);
    if (Number.isNaN(value) || (size === 1 && settings.mayBeBool && value !== 0 && value !== 1)) return undefined;
    if (element.kind === 'float') bytes[size === 4 ? 'writeFloatLE' : 'writeDoubleLE'](value, index * size);
    else if (size === 8) bytes.writeBigInt64LE(BigInt(value), index * size);
    else bytes.writeUIntLE((value >>> 0) % 2 ** (8 * size), index * size, size);
  }
  return bytes;
}

const scratch = new DataView(new ArrayBuffer(8));

/** NaN for anything whose value might differ from clang's. */
function numberOf(literal: string, mayBeDecimal: boolean, { isSinglePrecision }: TableSettings): number {
  if (INTEGER.test(literal)) {
    const value = Number(literal.replace(/[ul]+$/i, '')) + 0;
    return Number.isSafeInteger(value) ? value : Number.NaN;
  }
  const suffix = mayBeDecimal ? DECIMAL.exec(literal)?.[1] : undefined;
  if (suffix === undefined) return Number.NaN;
  const value = Number.parseFloat(literal);
  if (!suffix && !isSinglePrecision) return value;
  scratch.setFloat64(0, value);
  const isSubnormal = value !== 0 && Math.abs(value) < 2 ** -126;
  return isSubnormal || scratch.getUint32(4) % (2 * HALFWAY) === HALFWAY ? Number.NaN : Math.fround(value);
}
