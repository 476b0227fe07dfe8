import { closeSync, openSync, readSync } from 'node:fs';

/** Linkers put the names that a program imports near its start, each between zero bytes. */
const HEAD_BYTES = 2 ** 20;

/** `time` is left out: it mostly seeds random numbers. */
const PLAIN =
  'gettimeofday clock_gettime timespec_get clock omp_get_wtime MPI_Wtime sleep usleep nanosleep clock_nanosleep';
const SYMBOLS = new Map([
  ...PLAIN.split(' ').map((name) => [name, name] as const),
  ['_ZNSt6chrono3_V212steady_clock3nowEv', 'std::chrono'],
  ['_ZNSt6chrono3_V212system_clock3nowEv', 'std::chrono'],
]);

/** The functions for reading a clock or sleeping that a process's program is linked to. */
export function clockFunctionsOf(pid: number): string[] {
  const head = Buffer.alloc(HEAD_BYTES);
  try {
    const file = openSync(`/proc/${pid}/exe`, 'r');
    readSync(file, head);
    closeSync(file);
  } catch {
    return [];
  }
  return [...new Set([...SYMBOLS].filter(([symbol]) => head.includes(`\0${symbol}\0`)).map(([, name]) => name))];
}
