/** Lowers the instructions that only compute. */
import { isHalf, roundToHalf, widenHalf } from '../builtins/halves.js';
import { elementType } from '../ir/layout.js';
import { DOUBLE_TYPE } from '../ir/text/type-reader.js';
import type { Instruction, Value, WorkItemQuery } from '../ir/types.js';
import { lowerLongInteger, regroupBits } from './bits.js';
import type { Builder } from './builder.js';
import { memberSpan, significantBits, UnsupportedCodeError } from './fields.js';
import { cast, compareFloats, compareIntegers, extend, floatOperation, integerOperation } from './operators.js';
import type { Node } from './scalar-ir.js';
import type { Values } from './values.js';
import { HEADER } from './workspace-layout.js';

export function lowerExpression(build: Builder, values: Values, instruction: Instruction): Node[] {
  const long = lowerLongInteger(build, values, instruction);
  if (long) return long;
  const { operands, type } = instruction;
  const [first, second, third] = operands;
  const elementwise = (compute: (...elements: Node[]) => Node): Node[] => {
    const scalars = operands.map((operand) => values.of(operand));
    return scalars[0].map((_, index) => compute(...scalars.map((elements) => elements[index])));
  };
  // A float has over twice a half's digits, so rounding its sum, product or quotient again loses nothing.
  const widened = (operand: Node): Node => (isHalf(first.type) ? (widenHalf(build, operand) as Node) : operand);
  const rounded = (result: Node): Node => (isHalf(type) ? (roundToHalf(build, result) as Node) : result);
  const index = (value: Value, signed: boolean): Node =>
    extend(build, values.scalar(value), significantBits(value.type), 'i64', signed);

  switch (instruction.op) {
    case 'add':
    case 'sub':
    case 'mul':
    case 'udiv':
    case 'sdiv':
    case 'urem':
    case 'srem':
    case 'shl':
    case 'lshr':
    case 'ashr':
    case 'and':
    case 'or':
    case 'xor': {
      const op = instruction.disjoint ? 'add' : instruction.op;
      return elementwise((left, right) => integerOperation(build, op, elementType(type), left, right));
    }
    case 'fadd':
    case 'fsub':
    case 'fmul':
    case 'fdiv':
    case 'frem': {
      const { op } = instruction;
      return elementwise((left, right) => rounded(floatOperation(build, op, widened(left), widened(right))));
    }
    case 'fneg':
      return elementwise((operand) => rounded(build.unary('neg', widened(operand))));
    case 'icmp':
      return elementwise((...sides) => compareIntegers(build, instruction.predicate, elementType(first.type), sides));
    case 'fcmp':
      return elementwise((left, right) => compareFloats(build, instruction.predicate, widened(left), widened(right)));
    case 'freeze':
    case 'addrspacecast':
      return values.passedTo(instruction, first);
    case 'bitcast':
      return type.kind === 'pointer'
        ? values.passedTo(instruction, first)
        : regroupBits(build, first.type, type, values.of(first));
    case 'trunc':
    case 'zext':
    case 'sext':
    case 'fptrunc':
    case 'fpext':
    case 'fptoui':
    case 'fptosi':
    case 'uitofp':
    case 'sitofp':
    case 'ptrtoint':
    case 'inttoptr': {
      const { op } = instruction;
      const to = isHalf(type) ? DOUBLE_TYPE : elementType(type);
      return elementwise((operand) => rounded(cast(build, op, elementType(first.type), to, widened(operand))));
    }
    case 'select': {
      const conditions = values.of(first);
      const [ifTrue, ifFalse] = [second, third].map((side) => values.passedTo(instruction, side));
      return ifTrue.map((scalar, component) =>
        build.select(conditions[component] ?? conditions[0], scalar, ifFalse[component]),
      );
    }
    case 'extractelement':
      return [pick(build, values.of(first), index(second, false), 0)];
    case 'insertelement': {
      const position = index(third, false);
      return values
        .of(first)
        .map((old, component) => build.select(build.compare('eq', position, component), values.scalar(second), old));
    }
    case 'shufflevector': {
      const both = [...values.of(first), ...values.of(second)];
      return instruction.mask.map((component) => both[component] ?? build.bits(both[0].type, 0n));
    }
    case 'extractvalue': {
      const { start, end } = memberSpan(first.type, instruction.path);
      return values.of(first).slice(start, end);
    }
    case 'insertvalue': {
      const { start, end } = memberSpan(first.type, instruction.path);
      return values.of(first).toSpliced(start, end - start, ...values.of(second));
    }
    case 'alloca':
      return [build.constant('i64', 0)];
    case 'address': {
      const terms = instruction.scales.map((scale, term) =>
        build.binary('mul', index(operands[term + 1], true), scale),
      );
      const sum = terms.reduce(
        (left, right) => build.binary('add', left, right),
        values.passedTo(instruction, first)[0],
      );
      return [build.binary('add', sum, instruction.offset)];
    }
    case 'workItem': {
      const answer = workItemQuery(build, instruction.query, first ? index(first, false) : build.constant('i64', 0));
      return [cast(build, 'trunc', { kind: 'int', bits: 64 }, type, answer)];
    }
    default:
      throw new UnsupportedCodeError(`the instruction ${instruction.op}`);
  }
}

function pick(build: Builder, choices: Node[], position: Node, outOfRange: number): Node {
  return choices.reduce(
    (otherwise, choice, index) => build.select(build.compare('eq', position, index), choice, otherwise),
    build.constant(choices[0].type, outOfRange),
  );
}

function workItemQuery(build: Builder, query: WorkItemQuery, dimension: Node): Node {
  if (query === 'work_dim') return build.launchConstant('i64', HEADER.work_dim);
  const answers = [0, 1, 2].map((index) => {
    const localId = build.leaf({ op: 'localId', dimension: index }, 'i64');
    if (query === 'local_id') return localId;
    const constant = build.launchConstant('i64', HEADER[query] + index * 8);
    return query === 'global_id' ? build.binary('add', constant, localId) : constant;
  });
  const isSize = query === 'global_size' || query === 'local_size' || query === 'num_groups';
  return pick(build, answers, dimension, isSize ? 1 : 0);
}
