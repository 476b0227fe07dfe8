/** Checks options and files. A schema library would double the time to a first result, just by loading. */
import { inspect } from 'node:util';

/** A wrong value, as against a slip in a check. */
export class CheckError extends TypeError {}

/** Throws a `CheckError` that names the value by its `path`. */
export type Check = (value: unknown, path: string) => void;

export function refuse(path: string, expected: string, value: unknown): never {
  if (value === undefined) throw new CheckError(`${path} is missing: it must be ${expected}`);
  throw new CheckError(`${path} must be ${expected}, not ${inspect(value, { depth: 0, maxStringLength: 60 })}`);
}

export function rule(expected: string, accepts: (value: unknown) => boolean): Check {
  return (value, path) => accepts(value) || refuse(path, expected, value);
}

export function numberFrom(min: number, max: number): Check {
  return rule(`a number from ${min} to ${max}`, (value) => typeof value === 'number' && value >= min && value <= max);
}

export function wholeFrom(min: number, max = Number.MAX_SAFE_INTEGER): Check {
  return rule(
    `a whole number from ${min} to ${max}`,
    (value) => Number.isInteger(value) && Number(value) >= min && Number(value) <= max,
  );
}

export function oneOf(names: readonly string[], expected = `one of ${names.join(', ')}`): Check {
  return rule(expected, (value) => names.includes(value as string));
}

export const text = rule('a string', (value) => typeof value === 'string');
export const flag = rule('true or false', (value) => typeof value === 'boolean');

export function optional(check: Check): Check {
  return (value, path) => value === undefined || check(value, path);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function listOf(check: Check, minLength = 0, maxLength = Infinity): Check {
  return (value, path) => {
    if (!Array.isArray(value)) refuse(path, 'an array', value);
    if (value.length < minLength || value.length > maxLength)
      refuse(`the length of ${path}`, `from ${minLength} to ${maxLength}`, value.length);
    for (const [index, item] of value.entries()) check(item, `${path}[${index}]`);
  };
}

function memberPath(path: string, key: string): string {
  return path ? `${path}.${key}` : key;
}

/** An object with any keys. A member that is undefined counts as left out. */
export function recordOf(check: Check): Check {
  return (value, path) => {
    if (!isRecord(value)) refuse(path, 'an object', value);
    for (const [key, member] of Object.entries(value)) optional(check)(member, memberPath(path, key));
  };
}

/** An object with these members and no others. Every wrong one is reported. `noun` is what messages call a member. */
export function members(checks: Record<string, Check>, noun = 'member'): Check {
  return (value, path) => {
    if (!isRecord(value)) refuse(path || `the ${noun}s`, 'an object', value);
    const unknown = Object.keys(value).find((key) => !Object.hasOwn(checks, key));
    if (unknown !== undefined) {
      const known = Object.keys(checks).join(', ');
      throw new CheckError(`there is no ${noun} ${memberPath(path, unknown)}. The ${noun}s there are ${known}`);
    }
    const faults: string[] = [];
    for (const [key, check] of Object.entries(checks)) {
      try {
        check(value[key], memberPath(path, key));
      } catch (error) {
        if (!(error instanceof CheckError)) throw error;
        faults.push(error.message);
      }
    }
    if (faults.length > 0) throw new CheckError(faults.join('; '));
  };
}

/** As `members`, but each may be left out. */
export function optionsOf(checks: Record<string, Check>): Check {
  return members(Object.fromEntries(Object.entries(checks).map(([key, check]) => [key, optional(check)])), 'option');
}
