import { DEFAULT_BOARD, loadBoard } from '../boards/catalog.js';
import { attachDiagnostics, Diagnostics } from '../diagnostics/diagnostics.js';
import type { Explanation, Finding } from '../diagnostics/types.js';
import { Core } from '../runtime/core.js';
import { CLError } from '../runtime/error.js';
import type { CLEvent, CLPlatform, Clock, IoChannel } from '../runtime/handles.js';
import type { Fault, KernelScript, RuntimeOptions } from '../runtime/options.js';
import { checkFault, checkOptions, checkScript } from '../runtime/testing/check-options.js';
import { createClock } from '../runtime/testing/clock.js';
import { Completions } from '../runtime/testing/completions.js';
import { Script } from '../runtime/testing/scripts.js';
import { bytesOf, checked, shown } from './arguments.js';
import { driverFor } from './drivers/drivers.js';
import { ENTRY_POINTS } from './entry.js';
import { optionsFromEnvironment } from './environment.js';

/** One platform with its boards and its clock. Runtimes do not affect each other. */
export interface Runtime {
  readonly platform: CLPlatform;
  readonly clock: Clock;
  /** What looks wrong or slow in the host so far. */
  readonly findings: readonly Finding[];
  /** Where the time of an ended command went. */
  explain(event: CLEvent): Explanation;
  /** Resolves at the event's end, and rejects if it fails. The clock moves by itself meanwhile. */
  completion(event: CLEvent): Promise<void>;
  /** Adds a fault for later calls and commands. Gives a function that takes it away again. */
  inject(fault: Fault): () => void;
  /** Scripts the later launches of a kernel, as the `kernels` option does. */
  script(kernel: string, script: KernelScript): void;
  /** Connects an I/O channel to the caller in place of its file, for later launches. */
  io(name: string): IoChannel;
  /** Frees all its memory, and makes its handles invalid. Findings and explanations stay readable. */
  dispose(): void;
}

function requireKnownCall(fault: Fault): void {
  if ('call' in fault && !ENTRY_POINTS.has(fault.call))
    throw new TypeError(`a fault names the call ${fault.call}, and there is no such call that can fail`);
}

export function createRuntime(options: RuntimeOptions = {}): Runtime {
  checkOptions(options);
  options.faults?.forEach(requireKnownCall);
  const { boards = [DEFAULT_BOARD], driver = 'vendor' } = options;
  const core = new Core({ ...options }, boards.map(loadBoard), (board) => driverFor(board, driver));
  const diagnostics = new Diagnostics(options, { devices: core.devices, now: () => core.timeline.now });
  core.observer = diagnostics;
  const completions = new Completions(core);

  const runtime: Runtime = {
    platform: core.platform.handle,
    clock: createClock(core),
    get findings() {
      return diagnostics.findings;
    },
    explain: (event) => diagnostics.explain(event),
    async completion(handle) {
      const event = checked('event', handle);
      if (event.core !== core) throw new CLError('CL_INVALID_EVENT', `${event} belongs to another runtime`);
      await completions.of(event);
    },
    inject(fault) {
      checkFault(fault, 'fault');
      requireKnownCall(fault);
      return core.faults.add(fault);
    },
    script(kernel, script) {
      checkScript(script, 'script');
      core.scripts.set(kernel, new Script(kernel, script));
    },
    io(name) {
      const { toDevice, fromDevice } = core.connections.hostStream(name);
      return {
        write(items) {
          const bytes = bytesOf(items);
          if (!bytes) throw new TypeError(`an I/O channel takes a typed array, not ${shown(items)}`);
          toDevice.push(bytes);
        },
        read: () => fromDevice.shift().slice(),
      };
    },
    dispose() {
      core.dispose();
      completions.rejectAll(new CLError('CL_INVALID_EVENT', 'the runtime was disposed of before the event ended'));
      if (shared === runtime) shared = undefined;
    },
  };
  attachDiagnostics(runtime, diagnostics);
  return runtime;
}

let shared: Runtime | undefined;

/** The runtime behind `clGetPlatformIDs`. After it is disposed of, the next use reads the environment anew. */
export function defaultRuntime(): Runtime {
  shared ??= createRuntime(optionsFromEnvironment(process.env));
  return shared;
}
