import type { CommandRecord } from '../runtime/observer.js';
import { breakdownOf } from './breakdown.js';
import { assumedFigures } from './explain/assumptions.js';
import { summariseAttributes, withRange } from './explain/attributes.js';
import {
  publicArea,
  publicChannel,
  publicLoop,
  publicOperations,
  publicPort,
  publicStage,
  publicUnit,
} from './explain/records.js';
import { bufferName } from './names.js';
import type { DelayId, Explanation, TimeCause } from './types.js';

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
  const bottleneck = breakdown?.bottleneck ?? soleCause(command);
  const kernel = breakdown?.kernel;
  const { build, channelOutcome } = launch ?? {};
  const explanation: Explanation = {
    name: launch?.name ?? command.call,
    durationNs,
    causes: causes
      .flatMap(({ id, ns, description }) => (ns === 0 ? [] : { id, ns, description }))
      .sort((a, b) => b.ns - a.ns),
    bottleneck: { id: bottleneck.id, description: bottleneck.description },
    assumptions: assumedFigures(command.queue.device.board, causes, durationNs, command.host?.direction),
    delays: delaysOf(command),
    operations: publicOperations(breakdown?.operations ?? NO_OPERATIONS),
    ...(kernel && { clockMhz: kernel.clockMhz, workItems: kernel.workItems, groups: kernel.groups }),
    units: kernel?.units.map(publicUnit) ?? [],
    ports: kernel?.ports.map(publicPort) ?? [],
    loops: kernel?.loops.map(publicLoop) ?? [],
    channels:
      (build && channelOutcome?.channels.map((channel) => publicChannel(channel, build.design, durationNs))) ?? [],
    stages: channelOutcome?.stages.map(publicStage) ?? [],
    ...(channelOutcome && { paceSetter: channelOutcome.paceSetter }),
  };
  if (launch?.build && launch.design) {
    const { board, design } = launch.build;
    explanation.design = {
      simd: launch.design.simd,
      computeUnits: launch.design.computeUnits,
      attributes: summariseAttributes(launch.design, board, withRange(explanation, launch.range)),
      kernelArea: publicArea(launch.design.area),
      area: publicArea(design.area),
      available: publicArea(design.available),
    };
  }
  return explanation;
}
