import type { Core } from '../runtime/core.js';
import { CLError } from '../runtime/error.js';
import { Context } from '../runtime/objects/context.js';
import { Kernel } from '../runtime/objects/kernel.js';
import { forHost, objectOf, type RuntimeObject } from '../runtime/objects/object.js';

/** The name of every entry point, so that a fault on a misspelt one can be refused. */
export const ENTRY_POINTS = new Set<string>();

function objectIn(value: unknown): RuntimeObject | undefined {
  return objectOf(Array.isArray(value) ? value.find(objectOf) : value);
}

function contextOf(object: RuntimeObject): Context | undefined {
  const context = 'context' in object ? object.context : object;
  return context instanceof Context && context.alive ? context : undefined;
}

function checkFaults(core: Core, name: string, args: unknown[]): void {
  const kernel = args.map(objectOf).find((object) => object instanceof Kernel)?.name;
  core.faults.checkCall(name, name === 'clCreateKernel' ? String(args[1]) : kernel);
}

/** Failures that have been reported, so that one which passes out through a callback is not blamed on two calls. */
const reported = new WeakSet<CLError>();

function report(object: RuntimeObject, name: string, error: CLError, raw: boolean): void {
  if (reported.has(error)) return;
  reported.add(error);
  object.core.observer.callFailed?.(name, error, raw);
  contextOf(object)?.notify(error.reason);
}

/**
 * Makes an API call of a function. The call takes its modelled time, may be struck by an injected fault, delivers the
 * callbacks that are due, reports its failure to the observer and the context, and gives handles in place of objects.
 */
export function entry<Call extends (...args: never[]) => unknown>(name: string, body: Call, raw = false): Call {
  ENTRY_POINTS.add(name);
  function call(...args: never[]): unknown {
    const object = objectIn(args[0]) ?? objectIn(args[1]);
    if (!object || object.core.disposed) return forHost(body(...args));
    const { core } = object;
    core.scheduler.spend(core.callNs);
    let result: unknown;
    try {
      if (core.faults.strikeCalls) checkFaults(core, name, args);
      result = body(...args);
    } catch (error) {
      if (error instanceof CLError) report(object, name, error, raw);
      throw error;
    }
    core.callbacks.deliver();
    return forHost(result);
  }
  return Object.defineProperty(call, 'name', { value: name }) as Call;
}
