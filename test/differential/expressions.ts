import type { SeededRandom } from '../support/seeded-random.js';
import { convert, elementOf, type NumberType, nameOf, randomType, UINT } from './types.js';

/** Words in the input buffer. It is more than twice the work-items of any launch. */
export const INPUT_WORDS = 32768;

/** Small `int` variables that only count up, so that they stay uniform or consecutive until control flow parts them. */
export const CURSORS = ['p', 'q'];

/** Something that can be read, and assigned unless it is a loop counter. Its text may hold a fresh index. */
export interface ProgramPoint {
  type: NumberType;
  text(): string;
}

const COMPARISONS = ['<', '<=', '>', '>=', '==', '!='];

/** Expressions without side effects, whose value OpenCL C fixes to the last bit, apart from the bits of a NaN. */
export class Expressions {
  readonly places: ProgramPoint[] = [];
  readonly counters: string[] = [];

  /** Kernels with shallow expressions compile faster, and so try more control flow in the same time. */
  private readonly depth: number;

  constructor(private readonly random: SeededRandom) {
    this.depth = random.pick([1, 1, 2, 3]);
  }

  of(type: NumberType, depth = this.depth): string {
    if (depth <= 0) return this.leaf(type);
    const operand = () => this.of(type, depth - 1 - this.random.below(2));
    const arithmetic = () => (type.family === 'float' ? this.float(type, operand) : this.integer(type, operand));
    const converted = () => {
      const from = randomType(this.random, type.width);
      return convert(this.of(from, depth - 1), from, type);
    };
    const chosen = () => `(${nameOf(type)})(${this.condition(depth - 1)} ? ${operand()} : ${operand()})`;
    const compared = () => {
      const mask: NumberType = { ...type, family: 'signed' };
      const test = `(${operand()} ${this.random.pick(COMPARISONS)} ${operand()})`;
      return `select(${operand()}, ${operand()}, (${nameOf(mask)})${test})`;
    };
    return this.random.pick([arithmetic, arithmetic, arithmetic, arithmetic, converted, chosen, compared])();
  }

  condition(depth = this.depth - 1): string {
    const { random } = this;
    const comparison = (width: number) => {
      const type = randomType(random, width);
      return `(${this.of(type, depth - 1)} ${random.pick(COMPARISONS)} ${this.of(type, depth - 1)})`;
    };
    const simple = [
      () => comparison(1),
      () => `((${this.of(UINT, depth - 1)} & ${random.pick([1, 2, 3, 12, 63])}) ${random.pick(['==', '!='])} 0)`,
      () => `(${this.position()} ${random.pick(COMPARISONS)} ${random.below(random.pick([4, 40, 2000]))})`,
    ];
    if (depth <= 0 || random.chance(0.7)) return random.pick(simple)();
    if (random.chance(0.2)) return `${random.pick(['any', 'all'])}${comparison(random.pick([2, 3, 4]))}`;
    return `(${this.condition(depth - 1)} ${random.pick(['&&', '||'])} ${this.condition(depth - 1)})`;
  }

  /** An index below `limit`. */
  index(limit: number) {
    if (this.random.chance(0.3)) return String(this.random.below(limit));
    return `${this.random.chance(0.5) ? this.position() : this.of(UINT, 0)} % ${limit}u`;
  }

  /** A `uint` that is the same throughout a work-group. */
  uniform() {
    const dimension = this.random.below(3);
    const query = this.random.pick(['group_id', 'group_id', 'local_size', 'num_groups', 'global_offset']);
    return this.random.pick(['n', `(uint)get_${query}(${dimension})`, `in[get_group_id(${dimension})]`]);
  }

  /** A small `uint` that tells work-items or iterations apart. */
  private position() {
    const query = `(uint)get_${this.random.pick(['global', 'local'])}_id(${this.random.pick([0, 0, 1, 2])})`;
    return this.random.pick(['id', 'lid', query, ...CURSORS, ...this.counters]);
  }

  private leaf(type: NumberType): string {
    const { random } = this;
    const places = this.places.filter((place) => place.type.width === type.width || type.width === 1);
    if (places.length > 0 && random.chance(0.55)) {
      const place = random.pick(places);
      if (type.width > 1) return convert(place.text(), place.type, type);
      return convert(
        elementOf(place.text(), place.type, random.below(place.type.width)),
        { ...place.type, width: 1 },
        type,
      );
    }
    if (type.width > 1) return this.vector(type);
    if (random.chance(0.3)) return this.literal(type);
    const word = random.pick([() => this.position(), () => this.uniform(), () => this.input(), () => this.input()])();
    if (type.family === 'float') return `((${nameOf(type)})(short)${word} * 0.03f)`;
    const spread = type.bits === 64 && random.chance(0.5) ? ' * 0x9e3779b97f4a7c15ul' : '';
    return `(${nameOf(type)})(${word}${spread})`;
  }

  private vector(type: NumberType) {
    const { random } = this;
    const element = { ...type, width: 1 };
    const sources = this.places.filter((place) => place.type.width > 1);
    if (sources.length > 0 && random.chance(0.4)) {
      const source = random.pick(sources);
      const swizzle = Array.from({ length: type.width }, () => random.below(source.type.width).toString(16)).join('');
      return convert(`${source.text()}.s${swizzle}`, { ...source.type, width: type.width }, type);
    }
    if (random.chance(0.4))
      return convert(`vload${type.width}(id / ${type.width}, in)`, { ...UINT, width: type.width }, type);
    const count = type.width > 4 || random.chance(0.3) ? 1 : type.width;
    return `(${nameOf(type)})(${Array.from({ length: count }, () => this.leaf(element)).join(', ')})`;
  }

  private literal(type: NumberType) {
    const { random } = this;
    if (type.family === 'float') return `(${nameOf(type)})${(random.fraction() * 8 - 4).toFixed(2)}f`;
    const edge = (1n << BigInt(type.bits - random.below(2))) - 1n - BigInt(random.below(2));
    return `(${nameOf(type)})${random.pick([random.below(4), random.below(70), edge, random.uint64()])}ul`;
  }

  /** Reads that are consecutive, strided, reversed, wrapping or scattered across work-items. */
  private input() {
    const { random } = this;
    const offset = random.below(300);
    const index = random.pick([
      () => `id + ${offset}`,
      () => `2 * id + ${this.position()} % 256`,
      () => `${INPUT_WORDS - 1} - id`,
      () => `get_global_id(0) + ${offset}`,
      () => `(uchar)(id + ${offset})`,
      () => `128 + (char)(lid + ${offset})`,
      () => `in[id] % ${INPUT_WORDS}`,
      () => this.position(),
    ])();
    const narrow = random.pick(['char', 'uchar', 'short', 'ushort']);
    return random.chance(0.75) ? `in[${index}]` : `(uint)((global const ${narrow} *)in)[${index}]`;
  }

  private integer(type: NumberType, operand: () => string) {
    const { random } = this;
    const name = nameOf(type);
    // Unsigned arithmetic wraps. Narrow scalars would be promoted to int, which must not overflow.
    const wrapping: NumberType = { ...type, family: 'unsigned', bits: Math.max(type.bits, type.width === 1 ? 32 : 8) };
    const unsigned = () => convert(operand(), type, wrapping);
    const wrapped = (operators) => convert(`(${unsigned()} ${random.pick(operators)} ${unsigned()})`, wrapping, type);
    const call = (names, count) => `${random.pick(names)}(${Array.from({ length: count }, operand).join(', ')})`;
    const divisor = () => `((${operand()} & (${name})${random.pick(['63', '-4'])}) | (${name})1)`;
    const text = random.pick([
      () => wrapped(['+', '-', '*']),
      () => wrapped(['+', '-', '*', '<<']),
      () => `${operand()} ${random.pick(['&', '|', '^', '^', '>>'])} ${operand()}`,
      () =>
        `${operand()} ${random.pick(['/', '%'])} ${random.chance(0.5) ? divisor() : `(${name})${2 + random.below(30)}`}`,
      () => call(['min', 'max', 'rotate', 'add_sat', 'sub_sat', 'hadd', 'rhadd', 'mul_hi'], 2),
      () => call(['~', 'clz', 'popcount'], 1),
    ])();
    return `(${name})(${text})`;
  }

  private float(type: NumberType, operand: () => string) {
    const { random } = this;
    return random.pick([
      () => `(${operand()} ${random.pick(['+', '-', '*'])} ${operand()})`,
      () => `(${operand()} ${random.pick(['+', '*', '/'])} ${operand()})`,
      () => `${random.pick(['fabs', 'floor', 'ceil', 'trunc', 'rint', 'sqrt'])}(-(${operand()}))`,
      // Adding zero settles which of two zeros comes out.
      () => `(${random.pick(['fmin', 'fmax'])}(${operand()}, ${operand()}) + (${nameOf(type)})0)`,
    ])();
  }
}
