import { inspect } from 'node:util';
import { ERROR_CODES } from '../error.js';
import { COMMAND_TYPES, DRIVER_NAMES, PLATFORM_NAMES, type RuntimeOptions } from '../options.js';

/** Options are checked by hand, because loading a schema library would double the time to a first result. */

/** Throws a TypeError that names the value by its `path`. */
export type Check = (value: unknown, path: string) => void;

const MAX_DEVICES = 128;

function refuse(path: string, expected: string, value: unknown): never {
  throw new TypeError(`${path} must be ${expected}, not ${inspect(value, { depth: 0, maxStringLength: 60 })}`);
}

function rule(expected: string, accepts: (value: unknown) => boolean): Check {
  return (value, path) => accepts(value) || refuse(path, expected, value);
}

function numberFrom(least: number, most: number, whole = false): Check {
  return rule(
    `a ${whole ? 'whole ' : ''}number from ${least} to ${most}`,
    (value) => typeof value === 'number' && value >= least && value <= most && (!whole || Number.isInteger(value)),
  );
}

function oneOf(names: readonly string[], expected = `one of ${names.join(', ')}`): Check {
  return rule(expected, (value) => names.includes(value as string));
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function listOf(check: Check, least = 0, most = Infinity): Check {
  return (value, path) => {
    if (!Array.isArray(value)) refuse(path, 'an array', value);
    if (value.length < least || value.length > most)
      refuse(`the length of ${path}`, `from ${least} to ${most}`, value.length);
    for (const [index, item] of value.entries()) check(item, `${path}[${index}]`);
  };
}

function recordOf(checkFor: (key: string, path: string) => Check): Check {
  return (value, path) => {
    if (!isRecord(value)) refuse(path || 'the options', 'an object', value);
    for (const [key, field] of Object.entries(value)) {
      const inner = path ? `${path}.${key}` : key;
      const check = checkFor(key, inner);
      if (field !== undefined) check(field, inner);
    }
  };
}

function fields(checks: Record<string, Check>): Check {
  return recordOf((key, path) => {
    if (Object.hasOwn(checks, key)) return checks[key];
    throw new TypeError(`there is no option ${path}. The options there are ${Object.keys(checks).join(', ')}`);
  });
}

const text = rule('a string', (value) => typeof value === 'string');
const flag = rule('true or false', (value) => typeof value === 'boolean');
const callback = rule('a function', (value) => typeof value === 'function');
const count = numberFrom(1, Number.MAX_SAFE_INTEGER, true);
const errorCode = oneOf(ERROR_CODES, 'the name of an OpenCL error, such as CL_OUT_OF_RESOURCES');
const duration = numberFrom(0, Number.MAX_SAFE_INTEGER);

const counting = { nth: count, times: count, kernel: text };
const effects = { fail: errorCode, hang: flag, slowdown: numberFrom(0.001, 1e6), reverseStamps: flag };
const commandFault = fields({ ...counting, command: oneOf(COMMAND_TYPES), ...effects });
const callFault = fields({ ...counting, call: text, error: errorCode });

export const checkFault: Check = (value, path) => {
  if (isRecord(value) && ('call' in value || 'error' in value)) {
    callFault(value, path);
    text(value.call, `${path}.call`);
    errorCode(value.error, `${path}.error`);
    return;
  }
  commandFault(value, path);
  if (isRecord(value) && Object.keys(effects).every((effect) => value[effect] === undefined))
    throw new TypeError(`${path} does nothing: it needs call and error, or one of ${Object.keys(effects).join(', ')}`);
};

export const checkScript: Check = fields({
  durationNs: (value, path) => typeof value === 'function' || duration(value, path),
  run: rule("a function or 'nothing'", (value) => typeof value === 'function' || value === 'nothing'),
});

const origin = rule(
  'a whole number from 0 to 2^64 - 1',
  (value) =>
    (typeof value === 'bigint' || (typeof value === 'number' && Number.isInteger(value))) &&
    value >= 0 &&
    value < 2 ** 64,
);

const OPTIONS: Record<keyof RuntimeOptions, Check> = {
  boards: listOf(text, 1, MAX_DEVICES),
  driver: oneOf(DRIVER_NAMES),
  platform: oneOf(PLATFORM_NAMES),
  env: recordOf(() => text),
  budget: count,
  threads: numberFrom(1, 1024, true),
  clock: fields({ origin, resolution: count }),
  kernels: recordOf(() => checkScript),
  faults: listOf(checkFault),
  seed: numberFrom(0, Number.MAX_SAFE_INTEGER, true),
  jitter: numberFrom(0, 1000),
  shuffle: flag,
  idleWhileHostSleeps: flag,
  history: numberFrom(0, Number.MAX_SAFE_INTEGER, true),
  onPrintf: callback,
  onWarning: callback,
};

export function checkOptions(options: unknown): asserts options is RuntimeOptions {
  fields(OPTIONS)(options, '');
}
