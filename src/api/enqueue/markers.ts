import { Marker } from '../../runtime/commands/marker.js';
import type { CLEvent, CLQueue } from '../../runtime/handles.js';
import { checked, checkedList } from '../arguments.js';
import { entry } from '../entry.js';
import type { WaitList } from '../types.js';
import { enqueue } from './enqueue.js';

function mark(name: string, type: 'marker' | 'barrier', queue: CLQueue, waitList: WaitList): CLEvent {
  return enqueue(new Marker(name, type, checked('queue', queue), Boolean(waitList?.length)), waitList);
}

function markerCall(name: string, type: 'marker' | 'barrier'): (queue: CLQueue, waitList?: WaitList) => CLEvent {
  return entry(name, (queue: CLQueue, waitList?: WaitList) => mark(name, type, queue, waitList));
}

/** With no wait list it waits for all that is in the queue. */
export const clEnqueueMarkerWithWaitList = markerCall('clEnqueueMarkerWithWaitList', 'marker');
/** A marker that also holds back all later commands of its queue. */
export const clEnqueueBarrierWithWaitList = markerCall('clEnqueueBarrierWithWaitList', 'barrier');
export const clEnqueueMarker: (queue: CLQueue) => CLEvent = markerCall('clEnqueueMarker', 'marker');
export const clEnqueueBarrier: (queue: CLQueue) => CLEvent = markerCall('clEnqueueBarrier', 'barrier');

export const clEnqueueWaitForEvents = entry(
  'clEnqueueWaitForEvents',
  (queue: CLQueue, events: readonly CLEvent[]): CLEvent => {
    checked('queue', queue);
    return mark('clEnqueueWaitForEvents', 'barrier', queue, checkedList('event', events));
  },
);
