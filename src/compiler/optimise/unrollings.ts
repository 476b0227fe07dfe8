import { placeOf } from '../compile-error.js';
import type { Kernel, Unrolling } from '../ir/types.js';
import type { BuildLog } from '../source/build-log.js';
import { MAX_UNROLLED_ITERATIONS, type UnrollRequest } from './annotations.js';

export interface Remark {
  kernel: string;
  line: number;
  column: number;
  factor: number;
  complete: boolean;
}

/** The unroller's successes, from LLVM's record of optimisations. */
export function readRemarks(record: string): Remark[] {
  return record.split(/^--- /m).flatMap((entry) => {
    const kind = /^Name: +(Fully|Partial)Unrolled/m.exec(entry);
    const place = /Line: (\d+),\s+Column: (\d+)/.exec(entry);
    if (!kind || !place) return [];
    return {
      kernel: /^Function: +['"]?([^'"\n]+)/m.exec(entry)?.[1] ?? '',
      line: Number(place[1]),
      column: Number(place[2]),
      factor: Number(/UnrollCount: +'(\d+)'/.exec(entry)?.[1] ?? 1),
      complete: kind[1] === 'Fully',
    };
  });
}

/** What became of each request in the optimised kernel. */
export function outcomesOf(
  requests: readonly UnrollRequest[],
  kernel: Kernel,
  remarks: readonly Remark[],
): Unrolling[] {
  const remaining = new Set(kernel.blocks.flatMap(({ loop }) => (loop?.location ? placeOf(loop.location) : [])));
  const own = remarks.filter((remark) => remark.kernel === kernel.name);
  return requests.map((request) => {
    const { line, column } = request.location;
    const complete = !remaining.has(placeOf(request.location));
    const factor = own
      .filter((remark) => remark.line === line && remark.column === column && remark.complete === complete)
      .reduce((largest, remark) => Math.max(largest, remark.factor), 1);
    return { ...request, factor, complete };
  });
}

/** Warns once for each loop, however many kernels it is in. */
export function warnOfFailures(unrollings: readonly Unrolling[], log: BuildLog): void {
  const failures = unrollings.filter(
    ({ asked, factor, complete }) => asked !== 1 && asked !== 'none' && factor === 1 && !complete,
  );
  for (const { asked, location } of new Map(failures.map((failure) => [placeOf(failure.location), failure])).values()) {
    const reason =
      asked === 'full'
        ? `its trip count is not a constant of at most ${MAX_UNROLLED_ITERATIONS}`
        : `it has a barrier and may not run a multiple of ${asked} times`;
    log.warn(`the loop was not unrolled: ${reason}`, location);
  }
}
