import type { Board } from '../../boards/board.js';
import type { SourceLocation } from '../../compiler/ir/types.js';
import type {
  Area,
  AreaComponent,
  Design,
  KernelDesign,
  LoadStoreUnit,
  LoopDesign,
  OnChipMemory,
} from '../../model/design/types.js';
import { type AttributeSummary, type ExplainedLaunch, summariseAttributes } from './attributes.js';

export interface LoopSummary
  extends Pick<LoopDesign, 'location' | 'schedule' | 'ii' | 'reportedIi' | 'unrollFactor' | 'limit' | 'slowLogic'> {
  /** 0 for an outermost loop. */
  nesting: number;
}

export interface PortSummary
  extends Pick<LoadStoreUnit, 'direction' | 'kind' | 'widthBytes' | 'pattern' | 'aligned' | 'cacheBytes' | 'location'> {
  argument: string | undefined;
  /** In one compute unit. */
  copies: number;
}

export interface KernelSummary
  extends Pick<KernelDesign, 'style' | 'autorun' | 'simd' | 'computeUnits' | 'depthCycles' | 'area'> {
  name: string;
  location: SourceLocation | undefined;
  attributes: AttributeSummary[];
  loops: LoopSummary[];
  ports: PortSummary[];
  memories: OnChipMemory[];
  launch: ExplainedLaunch | undefined;
}

/** What was built and how it was used, as plain data. */
export interface DesignSummary {
  board: string;
  boardKind: Board['kind'];
  clockMhz: number;
  clockPinned: boolean;
  fits: boolean;
  /** The board's own logic included. */
  area: Area;
  available: Area;
  components: AreaComponent[];
  kernels: KernelSummary[];
}

export const RESOURCES = { alms: 'Logic (ALMs)', ramBlocks: 'RAM blocks', dsps: 'DSPs' } as const;
export const RESOURCE_KEYS = Object.keys(RESOURCES) as (keyof Area)[];

/** The loop that finishes off a partly unrolled one exists only in the IR. */
function isBuilt({ remainder }: { remainder: boolean }): boolean {
  return !remainder;
}

function nestingOf({ parent }: LoopDesign): number {
  return parent ? nestingOf(parent) + 1 : 0;
}

function summariseKernel(design: KernelDesign, board: Board, launch: ExplainedLaunch | undefined): KernelSummary {
  const { kernel, style, autorun, simd, computeUnits, depthCycles, area, memories } = design;
  const loops = design.loops.filter(isBuilt).map((loop) => {
    const { location, schedule, ii, reportedIi, unrollFactor, limit, slowLogic } = loop;
    return { location, nesting: nestingOf(loop), schedule, ii, reportedIi, unrollFactor, limit, slowLogic };
  });
  const ports = design.loadStoreUnits.filter(isBuilt).map((unit) => {
    const { direction, kind, widthBytes, copies, pattern, aligned, cacheBytes, location } = unit;
    const argument = kernel.parameters[unit.argument ?? -1]?.name;
    return { argument, direction, kind, widthBytes, copies, pattern, aligned, cacheBytes, location };
  });
  const attributes = summariseAttributes(design, board, launch);
  const { name, location } = kernel;
  return {
    name,
    location,
    style,
    autorun,
    simd,
    computeUnits,
    depthCycles,
    area,
    attributes,
    loops,
    ports,
    memories,
    launch,
  };
}

export function summariseDesign(design: Design, board: Board, launches: readonly ExplainedLaunch[]): DesignSummary {
  const { clockMhz, clockPinned, area, available, components } = design;
  const launchOf = ({ kernel }: KernelDesign): ExplainedLaunch | undefined =>
    launches.find(({ name }) => name === kernel.name);
  return {
    board: board.name,
    boardKind: board.kind,
    clockMhz,
    clockPinned,
    fits: RESOURCE_KEYS.every((resource) => area[resource] <= available[resource]),
    area,
    available,
    components,
    kernels: design.kernels.map((kernel) => summariseKernel(kernel, board, launchOf(kernel))),
  };
}
