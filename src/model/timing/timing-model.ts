import type { Board, FpgaBoard } from '../../boards/board.js';
import type { Triple } from '../../compiler/ir/types.js';
import type { ChannelTimes, KernelPace, Measurement } from '../../exec/channels/activity.js';
import type { Trace, WorkProfile } from '../../exec/trace/trace.js';
import type { KernelDesign } from '../design/types.js';
import { estimateChannelKernel, nominalPace, simulatedPace, steadyLoad } from './channel-kernel.js';
import { estimateCopy, estimateFill, estimateReprogramming, estimateTransfer } from './commands.js';
import { EstimatedDemand } from './demand.js';
import { sharedRates } from './fair-share.js';
import { estimateFpgaKernel, type KernelEstimate } from './fpga-kernel.js';
import { estimateGpuKernel } from './gpu-kernel.js';
import type { Demand, Load, Placement, TimedLaunch, TimingModel, Transfer } from './types.js';

/** Enough for a host that cycles through several sets of buffers. */
const REMEMBERED_PER_PROFILE = 8;
/** A kernel with channels is simulated several times while it runs, so those simulations are smaller. */
const INTERIM_EFFORT = 0.25;

const models = new WeakMap<Board, TimingModel>();

export function timingOf(board: Board): TimingModel {
  const model = models.get(board) ?? new BoardTiming(board);
  models.set(board, model);
  return model;
}

class BoardTiming implements TimingModel {
  readonly callNs: number;
  private readonly remembered = new WeakMap<WorkProfile, { launch: TimedLaunch; demand: EstimatedDemand }[]>();
  private readonly measurements = new WeakMap<KernelEstimate, Measurement<Load>>();

  constructor(private readonly board: Board) {
    this.callNs = board.driver.callNs;
  }

  kernel(launch: TimedLaunch, trace: Trace): EstimatedDemand {
    const earlier = this.remembered.get(launch.profile) ?? [];
    for (const entry of earlier) if (sameLaunch(entry.launch, launch)) return entry.demand;
    const { board } = this;
    const estimate =
      board.kind === 'fpga' ? estimateFpgaKernel(launch, trace, board) : estimateGpuKernel(launch, board);
    const demand = new EstimatedDemand(estimate);
    this.remembered.set(launch.profile, [{ launch, demand }, ...earlier.slice(0, REMEMBERED_PER_PROFILE - 1)]);
    return demand;
  }

  channelKernel(launch: TimedLaunch, trace: Trace, outcome: ChannelTimes): Demand {
    const alone = this.kernel(launch, trace);
    if (this.board.kind === 'gpu') return alone;
    return new EstimatedDemand(estimateChannelKernel(launch, alone.estimate, outcome, this.board));
  }

  measure(launch: TimedLaunch, trace: Trace, isOver: boolean): Measurement<Load> {
    const estimate = isOver
      ? (this.kernel(launch, trace).estimate as KernelEstimate)
      : estimateFpgaKernel(launch, trace, this.board as FpgaBoard, INTERIM_EFFORT);
    const measurement = this.measurements.get(estimate) ?? {
      blockCycles: simulatedPace(launch, estimate),
      load: steadyLoad(estimate),
    };
    this.measurements.set(estimate, measurement);
    return measurement;
  }

  transfer(transfer: Transfer): Demand {
    return new EstimatedDemand(estimateTransfer(this.board, transfer));
  }

  copy(source: Placement, target: Placement): Demand {
    return new EstimatedDemand(estimateCopy(this.board, source, target));
  }

  fill(target: Placement): Demand {
    return new EstimatedDemand(estimateFill(this.board, target));
  }

  reprogram(): Demand {
    return new EstimatedDemand(estimateReprogramming(this.board));
  }

  rates(running: readonly Load[]): number[] {
    return running.length === 0 ? [] : sharedRates(running, this.board.memory);
  }

  nominalPace(kernel: KernelDesign): KernelPace {
    return { ...nominalPace(kernel), ...(this.board.kind === 'gpu' && { isExact: true }) };
  }
}

function sameLaunch(a: TimedLaunch, b: TimedLaunch): boolean {
  return (
    a.kernel === b.kernel &&
    a.design === b.design &&
    sameTriple(a.range.global, b.range.global) &&
    sameTriple(a.range.local, b.range.local) &&
    a.placements.every((placement, index) => samePlacement(placement, b.placements[index]))
  );
}

function sameTriple(a: Triple, b: Triple): boolean {
  return a[0] === b[0] && a[1] === b[1] && a[2] === b[2];
}

function samePlacement(a: Placement | undefined, b: Placement | undefined): boolean {
  return a?.address === b?.address && a?.bytes === b?.bytes && a?.bank === b?.bank;
}
