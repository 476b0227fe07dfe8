import type { Board } from '../../boards/board.js';
import type { Triple } from '../../compiler/ir/types.js';
import type { ChannelOutcome, KernelPace } from '../../exec/channels/activity.js';
import type { WorkProfile } from '../../exec/launch.js';
import type { Design, KernelDesign } from '../design/types.js';
import { estimateCopy, estimateFill, estimateReprogramming, estimateTransfer } from './commands.js';
import { EstimatedDemand } from './demand.js';
import { sharedRates } from './fair-share.js';
import { estimateChannelKernel, estimateFpgaKernel } from './fpga-kernel.js';
import { estimateGpuKernel } from './gpu-kernel.js';
import { paceOf } from './pace.js';
import type { Demand, Placement, TimedLaunch, TimingModel, Transfer } from './types.js';

/** Enough for a host that cycles through several sets of buffers. */
const REMEMBERED_PER_PROFILE = 8;

const models = new WeakMap<Board, TimingModel>();

export function timingOf(board: Board): TimingModel {
  const model = models.get(board) ?? new BoardTiming(board);
  models.set(board, model);
  return model;
}

class BoardTiming implements TimingModel {
  readonly callNs: number;
  private readonly remembered = new WeakMap<WorkProfile, { launch: TimedLaunch; demand: Demand }[]>();

  constructor(private readonly board: Board) {
    this.callNs = board.driver.callNs;
  }

  kernel(launch: TimedLaunch): Demand {
    const earlier = this.remembered.get(launch.profile) ?? [];
    for (const entry of earlier) if (sameLaunch(entry.launch, launch)) return entry.demand;
    const { board } = this;
    const estimate = board.kind === 'fpga' ? estimateFpgaKernel(launch, board) : estimateGpuKernel(launch, board);
    const demand = new EstimatedDemand(estimate);
    this.remembered.set(launch.profile, [{ launch, demand }, ...earlier.slice(0, REMEMBERED_PER_PROFILE - 1)]);
    return demand;
  }

  channelKernel(launch: TimedLaunch, outcome: ChannelOutcome): Demand {
    if (this.board.kind === 'gpu') return this.kernel(launch);
    return new EstimatedDemand(estimateChannelKernel(launch, outcome, this.board));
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

  rates(running: readonly Demand[]): number[] {
    return running.length === 0 ? [] : sharedRates(running, this.board.memory);
  }

  paceOf(design: Design, kernel: KernelDesign): KernelPace {
    return paceOf(design, kernel, this.board);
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
