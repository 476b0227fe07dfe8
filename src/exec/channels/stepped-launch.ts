import type { Kernel, Triple } from '../../compiler/ir/types.js';
import type { ScalarKernel } from '../../compiler/lower/scalar-ir.js';
import { HEADER, SLOT, STATUS } from '../../compiler/lower/workspace-layout.js';
import type { KernelFault } from '../errors.js';
import type { Executable } from '../executable.js';
import type { HostCalls } from '../launch/instantiate.js';
import { KernelInstance, type PreparedLaunch } from '../launch/kernel-instance.js';
import { WorkGroupRunner } from '../launch/work-group-runner.js';
import type { Launch, LaunchResult } from '../launch.js';
import { heap } from '../memory/heap.js';
import type { MemoryBlock } from '../memory/memory-block.js';
import { writeTriple } from '../memory/workspace.js';
import { type Segment, segmentsAfterFirstWindow } from '../threads/job.js';
import { closeWindow, openWindow } from '../trace/profiler.js';
import type { KernelPace } from './activity.js';
import type { Wiring } from './wiring.js';

/** Small enough not to slow the outer loops of a coalesced nest noticeably. */
const MIN_CYCLES_AN_ITERATION = 1 / 64;

/** A launch that runs one work-item after another, in id order, and can pause at any channel call. */
export class SteppedLaunch {
  readonly code: ScalarKernel;
  workspace!: MemoryBlock;
  private readonly instance: KernelInstance;
  private readonly kernelIndex: number;
  private prepared!: PreparedLaunch;
  private runner!: WorkGroupRunner;
  private segments: Segment[] = [];
  private logLengths: number[] = [];

  constructor(
    executable: Executable,
    kernel: Kernel,
    private readonly pace: KernelPace,
    private readonly wiring: Wiring,
    poll: HostCalls['poll'],
  ) {
    this.instance = new KernelInstance(executable.compiled(kernel), executable.tables, poll);
    this.kernelIndex = executable.program.kernels.indexOf(kernel);
    this.code = this.instance.kernel.ir;
  }

  get output(): string {
    return this.instance.output;
  }

  /** The steps taken in loops so far. */
  get steps(): number {
    return this.runner.steps;
  }

  begin(launch: Launch, budget: number): void {
    this.prepare(launch, budget);
    const first = { from: 0, to: this.prepared.plan.partition.windowItems, window: this.prepared.windows[0] };
    this.segments = [first, ...segmentsAfterFirstWindow(this.prepared, 1)];
    this.logLengths = [];
    this.beginSegment();
  }

  /** Sets up one copy of an autorun kernel, which has no budget and no profile. `restart` starts each pass. */
  beginAutorun(launch: Launch, computeId: Triple): void {
    this.prepare(launch, Infinity);
    writeTriple(this.workspace, HEADER.compute_id, computeId);
    this.restart();
  }

  restart(): void {
    this.runner.begin(this.instance.scalar, this.prepared.frames, 0, this.prepared.plan.partition.items);
  }

  /** Gives `STATUS.done`, the resume point of a pause, or a fault. */
  proceed(): number | KernelFault {
    for (;;) {
      const status = this.runner.proceed();
      if (status < 0)
        return this.instance.fault(this.prepared, this.workspace, { status, resumePoint: this.runner.resumePoint });
      if (status !== STATUS.done || !this.beginNextSegment()) return status;
    }
  }

  charge(steps: number): void {
    this.runner.charge(steps);
  }

  /** The private memory and saved values of the paused work-item. */
  frame(): Uint8Array {
    return new Uint8Array(
      heap().memory.buffer,
      this.workspace.word(HEADER.frame),
      this.instance.kernel.scalar.frameBytes,
    );
  }

  result(): LaunchResult {
    return this.instance.result(this.prepared, [this.workspace], this.logLengths);
  }

  takeOutput(): string {
    return this.instance.takeOutput();
  }

  dispose(): void {
    this.instance.dispose();
  }

  private prepare(launch: Launch, budget: number): void {
    // The clock and the totals go on from launch to launch, even if this one needs a larger workspace.
    const totals = this.workspace?.bytes.slice(HEADER.cycle, HEADER.channelSite);
    this.prepared = this.instance.prepare(launch, budget);
    this.workspace = this.prepared.workspace;
    if (totals) this.workspace.bytes.set(totals, HEADER.cycle);
    for (const { counts, steps } of this.code.blocks) {
      if (counts === undefined) continue;
      // Time must pass in every loop, or one that polls would never see what another kernel does later.
      const cycles = Math.max(this.pace.blockCycles[counts], steps > 0 ? MIN_CYCLES_AN_ITERATION : 0);
      this.workspace.setFloat(this.code.layout.pace + counts * 8, cycles);
    }
    this.workspace.setWord(HEADER.kernel, this.kernelIndex + 1);
    for (const { variable, slot } of this.code.channelSites) {
      this.workspace.setWord(
        this.code.layout.slotOffset(slot) + SLOT.base,
        this.wiring.arrayOf(variable).storage.address,
      );
    }
    this.runner = new WorkGroupRunner(this.workspace, this.prepared.plan);
  }

  private beginSegment(): void {
    const [{ from, to, window }] = this.segments;
    if (window) openWindow(this.workspace, window);
    this.runner.begin(this.instance.scalar, this.prepared.frames, from, to);
  }

  private beginNextSegment(): boolean {
    const window = this.segments.shift()?.window;
    if (window) this.logLengths.push(closeWindow(this.workspace, window));
    if (this.segments.length > 0) this.beginSegment();
    return this.segments.length > 0;
  }
}
