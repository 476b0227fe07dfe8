import { alignUp } from '../../compiler/ir/layout.js';
import type { ExecutionSettings, Launch, LaunchResult } from '../launch.js';
import { heap } from '../memory/heap.js';
import { MemoryBlock } from '../memory/memory-block.js';
import { ReusedBlock } from '../memory/workspace.js';
import { CONTROL, FAULT, type Job, segmentsAfterFirstWindow, waitForOthers, work } from '../threads/job.js';
import { submit } from '../threads/pool.js';
import { closeWindow, openWindow } from '../trace/profiler.js';
import { instantiate, type WorkGroupModule } from './instantiate.js';
import type { KernelInstance, PreparedLaunch } from './kernel-instance.js';
import { type WorkGroupInstance, WorkGroupRunner } from './work-group-runner.js';

/** Launches with fewer steps than these end before SIMD code is made, or before a worker has woken. */
const STEPS_WORTH_SIMD = 2 ** 16;
const STEPS_WORTH_THREADS = 2 ** 21;
const CACHE_LINE_BYTES = 128;

/**
 * Runs launches of one kernel. The first sampling window runs one work-item at a time; what it cost decides whether
 * the rest is worth SIMD code and worker threads.
 */
export class Launcher {
  private readonly instances = new Map<WorkGroupModule, WorkGroupInstance>();
  private readonly threadStates = new ReusedBlock();

  constructor(private readonly instance: KernelInstance) {
    this.instances.set(instance.kernel.scalar, instance.scalar);
  }

  run(launch: Launch, settings: ExecutionSettings): LaunchResult {
    const { instance } = this;
    const prepared = instance.prepare(launch, settings.budget);
    const { workspace, plan, windows } = prepared;
    const { items, windowItems } = plan.partition;
    const runner = new WorkGroupRunner(workspace, plan, instance.tripCounts);
    openWindow(workspace, windows[0]);
    runner.begin(instance.scalar, prepared.frames, 0, windowItems);
    const status = runner.finish();
    const logLength = closeWindow(workspace, windows[0]);
    if (status < 0) throw instance.fault(prepared, workspace, { status, resumePoint: runner.resumePoint });
    if (windowItems === items) return instance.result(prepared, [workspace], [logLength, 0]);

    const { kernel } = instance;
    const steps = (kernel.size + runner.steps / windowItems) * (items - windowItems);
    const parallelism =
      steps >= STEPS_WORTH_SIMD ? kernel.parallelSafety.parallelismOf(launch.arguments, plan.partition) : undefined;
    const simd = parallelism?.canVectorise && !settings.scalarOnly ? kernel.simd(plan.partition.local[0]) : undefined;
    const threads = parallelism?.canThread && steps >= STEPS_WORTH_THREADS ? settings.threads : 1;
    return this.runRest(prepared, simd ?? kernel.scalar, threads, logLength);
  }

  dispose(): void {
    this.threadStates.free();
    this.instance.dispose();
  }

  private runRest(
    prepared: PreparedLaunch,
    fast: WorkGroupModule,
    threads: number,
    firstLogLength: number,
  ): LaunchResult {
    const { instance } = this;
    const controlBytes = (CONTROL.faults + threads * FAULT.words) * 4;
    const control = new Int32Array(new SharedArrayBuffer(controlBytes));
    const job: Job = {
      plan: prepared.plan,
      scalar: instance.kernel.scalar,
      fast,
      segments: segmentsAfterFirstWindow(prepared, threads),
      control,
    };
    const threadStates = this.threadStatesFor(prepared, fast, threads);
    for (const [index, { workspace, frames }] of threadStates.entries()) {
      if (index > 0) submit({ job, index, frames, workspace: { address: workspace.address, size: workspace.size } });
    }
    work(job, { ...threadStates[0], index: 0, scalar: instance.scalar, fast: this.instanceOf(fast) });
    waitForOthers(job);

    const [fault] = threadStates
      .map(({ workspace }, index) => ({ workspace, record: control.subarray(CONTROL.faults + index * FAULT.words) }))
      .filter(({ record }) => record[FAULT.status] < 0)
      .sort((first, second) => first.record[FAULT.segment] - second.record[FAULT.segment]);
    if (fault) {
      const stop = { status: fault.record[FAULT.status], resumePoint: fault.record[FAULT.resumePoint] };
      throw instance.fault(prepared, fault.workspace, stop);
    }
    const workspaces = threadStates.map(({ workspace }) => workspace);
    return instance.result(prepared, workspaces, [firstLogLength, control[CONTROL.logLength]]);
  }

  /** Gives each thread its frames and, apart from the main one, a copy of the workspace with nothing counted yet. */
  private threadStatesFor(
    prepared: PreparedLaunch,
    fast: WorkGroupModule,
    threads: number,
  ): { workspace: MemoryBlock; frames: number }[] {
    const { instance } = this;
    const { partition, loopWork } = prepared.plan;
    const { layout, source } = instance.kernel.ir;
    const frameBytes = Math.max(...[fast, instance.kernel.scalar].map((code) => instance.frameBytes(code, partition)));
    const workspaceBytes = alignUp(prepared.workspace.size, CACHE_LINE_BYTES);
    const threadBytes = workspaceBytes + alignUp(frameBytes, CACHE_LINE_BYTES);
    const { address } = this.threadStates.atLeast(threads * threadBytes);
    return Array.from({ length: threads }, (_, index) => {
      const start = address + index * threadBytes;
      if (index === 0) return { workspace: prepared.workspace, frames: start + workspaceBytes };
      const workspace = new MemoryBlock(heap().memory.buffer, start, workspaceBytes);
      workspace.bytes.set(prepared.workspace.bytes.subarray(0, loopWork));
      workspace.bytes.fill(0, layout.counters, layout.counters + source.blocks.length * 8);
      workspace.bytes.fill(0, loopWork, loopWork + partition.buckets * 8);
      return { workspace, frames: start + workspaceBytes };
    });
  }

  private instanceOf(code: WorkGroupModule): WorkGroupInstance {
    const instance = this.instances.get(code) ?? instantiate(code, heap().memory);
    this.instances.set(code, instance);
    return instance;
  }
}
