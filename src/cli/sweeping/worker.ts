import { parentPort } from 'node:worker_threads';
import type { SyntheticRequest } from '../../explore/request.js';
import { runSyntheticLaunch, type SyntheticLaunch } from '../../explore/synthetic-launch.js';
import { failureText } from '../launch-options.js';

/** A variant that cannot be built or launched is a result like any other. */
export type Outcome = SyntheticLaunch | { failure: string };

function tryVariant(request: SyntheticRequest): Outcome {
  try {
    return runSyntheticLaunch(request);
  } catch (error) {
    return { failure: failureText(error) };
  }
}

parentPort?.on('message', (request: SyntheticRequest) => parentPort?.postMessage(tryVariant(request)));
