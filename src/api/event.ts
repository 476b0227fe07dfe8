import { CLError, statusName } from '../runtime/error.js';
import type { CLContext, CLEvent } from '../runtime/handles.js';
import { UserEvent } from '../runtime/objects/event.js';
import { waitForEvents } from '../runtime/schedule/waits.js';
import { checked, checkedCallback, checkedList, shown } from './arguments.js';
import * as c from './constants.js';
import { driverOf } from './drivers/drivers.js';
import { entry } from './entry.js';

/** Moves the clock to the end of the last of the events. A wait that can never end throws, and says why. */
export const clWaitForEvents = entry('clWaitForEvents', (list: readonly CLEvent[]): void => {
  const events = checkedList('event', list);
  const { context } = events[0];
  for (const event of events)
    if (event.context !== context)
      throw new CLError(driverOf(context).mixedContexts, `${events[0]} and ${event} belong to different contexts`);
  waitForEvents('clWaitForEvents', events);
});

export const clCreateUserEvent = entry(
  'clCreateUserEvent',
  (context: CLContext): CLEvent => new UserEvent(checked('context', context)),
);

export const clSetUserEventStatus = entry('clSetUserEventStatus', (eventHandle: CLEvent, status: number): void => {
  const event = checked('event', eventHandle);
  const { core, context } = event;
  const isUserEvent = event instanceof UserEvent;
  if (!isUserEvent && driverOf(context).checksUserEvents)
    throw new CLError('CL_INVALID_EVENT', `${event} is not a user event`);
  if (!Number.isInteger(status) || status > c.CL_COMPLETE)
    throw new CLError('CL_INVALID_VALUE', `the status must be CL_COMPLETE or negative, not ${shown(status)}`);
  if (event.ended) {
    const outcome = event.status < 0 ? statusName(event.status) : 'CL_COMPLETE';
    throw new CLError('CL_INVALID_OPERATION', `${event} has already ended, with ${outcome}`);
  }
  if (isUserEvent) core.scheduler.setUserEvent(event, status);
  else core.notice('not-a-user-event', `clSetUserEventStatus succeeded on ${event}, which is not a user event`);
});

/** Callbacks run inside API calls and clock steps, once each. They may make API calls themselves. */
export const clSetEventCallback = entry(
  'clSetEventCallback',
  <Data = undefined>(
    eventHandle: CLEvent,
    status: number,
    notify: (event: CLEvent, status: number, userData: Data) => void,
    userData?: Data,
  ): void => {
    const event = checked('event', eventHandle);
    const callback = checkedCallback(notify);
    if (status !== c.CL_SUBMITTED && status !== c.CL_RUNNING && status !== c.CL_COMPLETE)
      throw new CLError(
        'CL_INVALID_VALUE',
        `the status must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE, not ${shown(status)}`,
      );
    event.addCallback(status, (reached) => callback(event, reached, userData as Data));
  },
);
