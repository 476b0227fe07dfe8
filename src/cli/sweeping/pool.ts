import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { SyntheticRequest } from '../../explore/request.js';
import type { Outcome } from './worker.js';

const LOG_INTERVAL_MS = 2000;

/** One line that is rewritten on a terminal, and a line now and then in a log. */
function progressMeter(total: number): (done: number) => void {
  let loggedAt = Number.NEGATIVE_INFINITY;
  return (done) => {
    const text = `fpgacl sweep: ${done} of ${total} variants done`;
    if (process.stderr.isTTY) {
      process.stderr.write(`\r\x1b[K${done < total ? text : ''}`);
    } else if (done === total || performance.now() - loggedAt > LOG_INTERVAL_MS) {
      loggedAt = performance.now();
      console.error(text);
    }
  };
}

/** Runs the requests on worker threads. The outcomes are in the order of the requests. */
export async function runAll(requests: SyntheticRequest[], jobs: number): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const waiting = requests.entries();
  const workers = Math.min(jobs, requests.length);
  const threads = Math.floor(jobs / workers);
  const showProgress = progressMeter(requests.length);
  let done = 0;
  const work = async (): Promise<void> => {
    const worker = new Worker(new URL('./worker.js', import.meta.url));
    for (const [position, request] of waiting) {
      worker.postMessage({ ...request, threads });
      [outcomes[position]] = await once(worker, 'message');
      showProgress(++done);
    }
    await worker.terminate();
  };
  showProgress(0);
  await Promise.all(Array.from({ length: workers }, work));
  return outcomes;
}
