import type { CLProgram } from './handles.js';
import * as statuses from './status.js';

export type ErrorCode = Exclude<keyof typeof statuses, 'CL_SUCCESS'>;

/** A failed OpenCL call or command. */
export class CLError extends Error {
  override readonly name = 'CLError';
  /** What the C call would have returned, such as -54. */
  readonly status: number;

  constructor(
    /** The status by name, such as `CL_INVALID_WORK_GROUP_SIZE`. */
    readonly code: ErrorCode,
    /** The message without the code. */
    readonly reason: string,
    options?: ErrorOptions,
  ) {
    super(`${code}: ${reason}`, options);
    this.status = STATUS_OF[code];
  }
}

const STATUS_OF: Readonly<Record<ErrorCode, number>> = statuses;

export const ERROR_CODES = Object.keys(statuses).filter((name) => name !== 'CL_SUCCESS') as ErrorCode[];

function codeOf(status: number): ErrorCode | undefined {
  return ERROR_CODES.find((code) => STATUS_OF[code] === status);
}

/** The name of a negative status, or the number itself for one that a host made up. */
export function statusName(status: number): string {
  return codeOf(status) ?? String(status);
}

/** The error of an event that ends with a status of the host's choosing, which need not be one of OpenCL's. */
export function errorWithStatus(status: number, reason: string): CLError {
  const error = new CLError(codeOf(status) ?? 'CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST', reason);
  return Object.assign(error, { status });
}

/** What a board would not report, or not so clearly. It is worth showing even to a host that only sees status codes. */
export class EmulatorError extends CLError {}

/** A failed `clLinkProgram`, whose program still exists so that its log can be read. */
export class LinkError extends CLError {
  constructor(
    readonly program: CLProgram,
    failure: CLError,
  ) {
    super(failure.code, failure.reason, { cause: failure.cause });
  }
}
