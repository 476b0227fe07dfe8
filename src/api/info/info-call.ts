import type { Core } from '../../runtime/core.js';
import { CLError } from '../../runtime/error.js';
import { CL_SUCCESS } from '../../runtime/status.js';
import { checkedMemory, checkedSize, hex } from '../arguments.js';
import { driverOf } from '../drivers/drivers.js';
import { entry } from '../entry.js';
import type { InfoCalls } from '../types.js';
import { type Answer, encode, type Queries, type Query, recordTypes } from './answer.js';

interface Definition<Handles extends unknown[], Subject, Table> {
  queries: Table;
  /** Checks the handles. Its own count of parameters says how many there are. */
  subject(...handles: Handles): Subject;
  /** The table to answer from, where that depends on the driver. */
  queriesOf?(subject: Subject): Queries<Subject>;
}

function fill(core: Core, answer: Uint8Array, [givenSize, out, sizeOut]: unknown[]): void {
  const size = checkedSize('the size', givenSize);
  if (driverOf(core).strictQueryOutputs && !out && (size > 0 || !sizeOut))
    throw new CLError('CL_INVALID_VALUE', size > 0 ? 'a size is given, but no memory' : 'both outputs are NULL');
  if (out) {
    if (size < answer.length)
      throw new CLError('CL_INVALID_VALUE', `the answer takes ${answer.length} bytes, and the size given is ${size}`);
    checkedMemory(out, answer.length).write(0, answer);
  }
  if (sizeOut && typeof sizeOut === 'object') Object.assign(sizeOut, { value: answer.length });
}

/** The two forms of an info query. Their declared type keeps the answers alone, and so names no internal class. */
export function infoCalls<Handles extends unknown[], Subject extends { core: Core }, Table extends Queries<Subject>>(
  name: string,
  { queries, subject: subjectOf, queriesOf }: Definition<Handles, Subject, Table>,
): InfoCalls<Handles, { -readonly [Param in keyof Table]: Answer<Table, Param> }> {
  recordTypes(queries);
  const paramAt = subjectOf.length;

  function find(subject: Subject, param: unknown): Query<Subject, unknown> {
    const query = typeof param === 'number' ? (queriesOf?.(subject) ?? queries)[param] : undefined;
    if (!query) throw new CLError('CL_INVALID_VALUE', `${hex(param as number)} is not a query that ${name} knows`);
    return query;
  }

  function typed(...args: unknown[]): unknown {
    const subject = subjectOf(...(args as Handles));
    return find(subject, args[paramAt]).get(subject);
  }

  function write(...args: unknown[]): void {
    const subject = subjectOf(...(args as Handles));
    const query = find(subject, args[paramAt]);
    fill(subject.core, encode(query.type, (query.exact ?? query.get)(subject)), args.slice(paramAt + 1));
  }

  const writeAsCall = entry(name, write, true);
  function raw(...args: unknown[]): number {
    try {
      writeAsCall(...args);
      return CL_SUCCESS;
    } catch (error) {
      if (error instanceof CLError) return error.status;
      throw error;
    }
  }

  return { typed: entry(name, typed) as never, raw };
}
