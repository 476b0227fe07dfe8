import type { ChannelActivity, StageActivity } from '../exec/channels/activity.js';
import type { Area } from '../model/design/types.js';
import type { CauseId, Operations, PortActivity, UnitActivity } from '../model/timing/types.js';
import type { CommandRecord } from '../runtime/observer.js';
import { breakdownOf } from './breakdown.js';
import { type AttributeSummary, summariseAttributes, withRange } from './explain/attributes.js';
import { bufferName } from './names.js';

export interface TimeCause<Id extends string = CauseId | 'scripted' | 'injected' | 'unmodelled'> {
  id: Id;
  ns: number;
  description: string;
}

export type DelayId = 'dependencies' | 'device-busy' | 'reprogram' | 'upload' | 'submission';

export interface KernelHardware {
  /** As built. */
  simd: number;
  computeUnits: number;
  /** Each attribute and pragma: asked, reported, built, and used by this launch. */
  attributes: AttributeSummary[];
  /** What the kernel takes, what the whole image takes with the board's own logic, and what the chip has. */
  kernelArea: Area;
  area: Area;
  available: Area;
}

/** Where a command's time went. It is plain data, fit for JSON. */
export interface Explanation {
  /** The kernel's name, or the call that enqueued any other command. */
  name: string;
  /** END less START. */
  durationNs: number;
  /** Whole nanoseconds that sum to `durationNs`, largest first. */
  causes: TimeCause[];
  /** What sets the pace, and so what to change first. */
  bottleneck: Omit<TimeCause, 'ns'>;
  /** What came before: these sum to START less QUEUED. */
  delays: TimeCause<DelayId>[];
  /** What the hardware really did. A multiply-add counts as two, and work that SIMD lanes share counts once. */
  operations: Operations;
  /** These three are for kernels that the model timed. `groups` is as the hardware saw them. */
  clockMhz?: number;
  workItems?: number;
  groups?: number;
  /** Every compute unit that was built, each with its groups in dispatch order. */
  units: UnitActivity[];
  ports: PortActivity[];
  /** For a kernel with channels: all that they join it to, over the time of this launch. */
  channels: ChannelActivity[];
  stages: StageActivity[];
  /** The stage that the others wait for. */
  paceSetter?: string;
  /** For a kernel that was compiled. */
  design?: KernelHardware;
}

const NO_OPERATIONS = { float: 0, double: 0, integer: 0, bytesRead: 0, bytesWritten: 0, dramBytes: 0 };

const HOLDERS = {
  kernel: 'another launch of the same kernel',
  link: 'another transfer',
  reprogramming: 'the board to be reprogrammed',
};

function delaysOf(command: CommandRecord): TimeCause<DelayId>[] {
  const { queuedNs, submitNs, startNs, heldBy } = command;
  const readyNs = Math.min(Math.max(command.readyNs, queuedNs), submitNs);
  const preparations = command.preparations.map(({ kind, buffer, startNs, endNs }) => ({
    id: kind,
    ns: endNs - startNs,
    description: buffer ? `uploading ${bufferName(buffer)} on its first use` : "loading the program's image",
  }));
  const delays: TimeCause<DelayId>[] = [
    { id: 'dependencies', ns: readyNs - queuedNs, description: 'waiting for earlier commands and the wait list' },
    {
      id: 'device-busy',
      ns: submitNs - readyNs,
      description: `waiting for ${heldBy ? HOLDERS[heldBy] : 'the driver'}`,
    },
    ...preparations,
    {
      id: 'submission',
      ns: preparations.reduce((left, { ns }) => left - ns, startNs - submitNs),
      description: 'handing the command to the device, and waiting there for its turn',
    },
  ];
  return delays.filter(({ ns }) => ns !== 0);
}

/** Stands in for the model's causes when the model did not time the command. */
function soleCause(command: CommandRecord): Omit<TimeCause, 'ns'> {
  if (command.status < 0) return { id: 'unmodelled', description: 'the command failed' };
  if (command.launch) return { id: 'scripted', description: 'the duration that the test scripted' };
  return { id: 'unmodelled', description: 'the command does no work on the device' };
}

/** The command must have ended. */
export function explainCommand(command: CommandRecord): Explanation {
  const { addedNs, launch } = command;
  const durationNs = command.endNs - command.startNs;
  const breakdown = breakdownOf(command);
  const causes: TimeCause[] = [
    ...(breakdown?.causes ?? [{ ...soleCause(command), ns: durationNs - addedNs }]),
    { id: 'injected', ns: addedNs, description: 'jitter or a slowdown that the test injected' },
  ];
  const channelOutcome = launch?.channelOutcome;
  const explanation: Explanation = {
    name: launch?.name ?? command.call,
    durationNs,
    causes: causes.filter(({ ns }) => ns !== 0).sort((a, b) => b.ns - a.ns),
    bottleneck: breakdown?.bottleneck ?? soleCause(command),
    delays: delaysOf(command),
    operations: breakdown?.operations ?? NO_OPERATIONS,
    ...(breakdown?.kernel ?? { units: [], ports: [] }),
    channels: channelOutcome?.channels ?? [],
    stages: channelOutcome?.stages ?? [],
    ...(channelOutcome && { paceSetter: channelOutcome.paceSetter }),
  };
  if (launch?.build && launch.design) {
    const { board, design } = launch.build;
    const { simd, computeUnits, area: kernelArea } = launch.design;
    const attributes = summariseAttributes(launch.design, board, withRange(explanation, launch.range));
    explanation.design = { simd, computeUnits, attributes, kernelArea, area: design.area, available: design.available };
  }
  return structuredClone(explanation);
}
