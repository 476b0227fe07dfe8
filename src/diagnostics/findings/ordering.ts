import type { CommandRecord, EventRecord, QueueRecord } from '../../runtime/observer.js';
import type { PendingSite } from '../call-sites.js';
import { VectorClock } from './vector-clock.js';

/** One event's place in the order. */
export class Step {
  /** These two are 0 until it has ended. */
  chain = 0;
  sequence = 0;
  /** Whether a later command of an out-of-order queue may carry on its chain. */
  endsChain = false;

  constructor(
    /** What the host knew when it enqueued the command; after its end, the command and all that came before it. */
    public past: VectorClock,
    /** Dropped at its end, so that a long chain of events is never held in memory. */
    public awaited: Step[] | undefined,
    /** A marker or barrier with no wait list in an out-of-order queue. */
    readonly awaitsQueue = false,
    readonly site?: PendingSite,
  ) {}

  /** Both must have ended. */
  follows(earlier: Step): boolean {
    return this.chain === earlier.chain || this.past.includes(earlier);
  }
}

interface QueueOrder {
  /** What every later command waits for: the last command, or in an out-of-order queue the last barrier. */
  gate: Step | undefined;
  /** Every command of the queue that has ended. */
  ended: VectorClock;
}

/** A user event gets its step when it is first waited for or set. */
function stepOf(event: EventRecord): Step {
  event.observed ??= new Step(VectorClock.EMPTY, undefined);
  return event.observed as Step;
}

function chainOf({ queue, id }: CommandRecord, awaited: Step[]): number {
  if (queue.inOrder) return queue.id;
  const extended = awaited.find(({ endsChain }) => endsChain);
  if (!extended) return id;
  extended.endsChain = false;
  return extended.chain;
}

/** Which commands the host has ordered: by queues, wait lists, barriers, user events and its own waits. */
export class Ordering {
  private readonly queues = new WeakMap<QueueRecord, QueueOrder>();
  private host = VectorClock.EMPTY;
  private endedCount = 0;

  enqueued(command: CommandRecord, waitList: readonly EventRecord[], site: PendingSite | undefined): void {
    const { queue, type } = command;
    const order = this.orderOf(queue);
    const awaited = order.gate ? [order.gate] : [];
    for (const event of waitList) awaited.push(stepOf(event));
    const awaitsQueue = !queue.inOrder && waitList.length === 0 && (type === 'marker' || type === 'barrier');
    const step = new Step(this.host, awaited, awaitsQueue, site);
    command.observed = step;
    if (queue.inOrder || type === 'barrier') order.gate = step;
  }

  /** The past is worked out only now, because a user event can order commands long after they were enqueued. */
  ended(command: CommandRecord): Step {
    const { inOrder } = command.queue;
    const order = this.orderOf(command.queue);
    const step = stepOf(command);
    const awaited = step.awaited ?? [];
    let past = step.awaitsQueue ? step.past.join(order.ended) : step.past;
    for (const earlier of awaited) past = past.join(earlier.past);
    step.chain = chainOf(command, awaited);
    step.sequence = ++this.endedCount;
    step.endsChain = !inOrder;
    step.past = past.with({ chain: step.chain, sequence: step.sequence });
    step.awaited = undefined;
    order.ended = inOrder ? step.past : order.ended.join(step.past);
    return step;
  }

  userEventSet(event: EventRecord): void {
    stepOf(event).past = this.host;
  }

  hostSaw(event: EventRecord): void {
    this.host = this.host.join(stepOf(event).past);
  }

  queueFinished(queue: QueueRecord): void {
    this.host = this.host.join(this.orderOf(queue).ended);
  }

  hostSawEverything(): void {
    this.host = VectorClock.upTo(this.endedCount);
  }

  private orderOf(queue: QueueRecord): QueueOrder {
    let order = this.queues.get(queue);
    if (!order) {
      order = { gate: undefined, ended: VectorClock.EMPTY };
      this.queues.set(queue, order);
    }
    return order;
  }
}
