import type { Board, FpgaBoard, Resources } from '../../boards/board.js';
import type { BuildOptions } from '../../compiler/build-options.js';
import type { Program } from '../../compiler/ir/types.js';
import { figure } from '../../support/numbers.js';
import { buildGpuDesign } from '../gpu/design.js';
import { estimateClockMhz } from './area/clock.js';
import { interconnectOf } from './area/inventory.js';
import { priceOf, totalArea } from './area/parts.js';
import { BuildLog } from './build-log.js';
import { buildChannels } from './channels.js';
import { DesignError } from './errors.js';
import { designKernel } from './kernel-design.js';
import type { Area, AreaComponent, BuildMessage, Design, DesignOptions } from './types.js';

const RESOURCE_NAMES: Record<keyof Area, string> = { alms: 'ALMs', ramBlocks: 'RAM blocks', dsps: 'DSP blocks' };

export function designOptionsOf({ flags, measuredFmaxMHz }: BuildOptions): DesignOptions {
  const hidden = flags.has('w') || flags.has('W') ? 'hide' : undefined;
  return {
    ignoreFit: flags.get('march') === 'emulator',
    warnings: hidden ?? (flags.has('Werror') ? 'fail' : undefined),
    measuredFmaxMhz: measuredFmaxMHz,
    fpRelaxed: flags.has('fp-relaxed') || flags.has('ffp-reassoc'),
    fpc: flags.has('fpc') || flags.get('ffp-contract') === 'fast',
    constCacheBytes: Number(flags.get('const-cache-bytes') ?? 0),
  };
}

function areaOf({ alms, ramBlocks, dsps }: Resources): Area {
  return { alms, ramBlocks, dsps };
}

/** Works out the hardware that a program becomes on a board. Throws `DesignError` if it is illegal or too large. */
export function buildDesign(program: Program, board: Board, options: DesignOptions = {}): Design {
  return board.kind === 'gpu' ? buildGpuDesign(program, board, options) : buildFpgaDesign(program, board, options);
}

function buildFpgaDesign(program: Program, board: FpgaBoard, options: DesignOptions): Design {
  const log = new BuildLog(options.warnings);
  const kernels = program.kernels.map((kernel) => designKernel(kernel, board, options, log).design);
  const channels = buildChannels(program, board, log);
  if (log.failed) throw new DesignError(log.messages);

  const components: AreaComponent[] = [
    { name: 'board interface', area: areaOf(board.staticResources) },
    ...kernels.map(({ kernel, area }) => ({ name: `kernel ${kernel.name}`, area })),
    ...(channels.length > 0 ? [{ name: 'channels', area: totalArea(channels) }] : []),
    { name: 'memory interconnect', area: priceOf(interconnectOf(board, kernels)) },
  ];
  const area = totalArea(components);
  const estimatedClockMhz = estimateClockMhz(board, kernels, area);
  const design: Design = {
    kernels,
    channels,
    area,
    components,
    available: areaOf(board.resources),
    clockMhz: options.measuredFmaxMhz ?? estimatedClockMhz,
    estimatedClockMhz,
    clockPinned: options.measuredFmaxMhz !== undefined,
    warnings: log.messages,
  };
  const excesses = findExcesses(design, board);
  if (excesses.length > 0 && !options.ignoreFit) throw new DesignError([...log.messages, ...excesses], design);
  for (const { location, message } of excesses) log.warn(location, message);
  if (log.failed) throw new DesignError(log.messages, design);
  return design;
}

function findExcesses({ area, available, kernels, channels }: Design, board: Board): BuildMessage[] {
  const resources = Object.keys(RESOURCE_NAMES) as (keyof Area)[];
  const users = kernels.flatMap(({ kernel, components, simd, computeUnits }) => {
    const copies = [simd > 1 && `${simd} SIMD lanes`, computeUnits > 1 && `${computeUnits} compute units`];
    const times = copies.some(Boolean) ? `, with ${copies.filter(Boolean).join(' and ')}` : '';
    return components.map(({ name, area }) => ({
      name: `the ${name} of kernel '${kernel.name}'${times}`,
      area,
      location: kernel.location,
    }));
  });
  users.push(
    ...channels.map(({ variable, area }) => ({
      name: `channel '${variable.name}'`,
      area,
      location: variable.location,
    })),
  );
  return resources
    .filter((resource) => area[resource] > available[resource])
    .map((resource) => {
      const largest = users.toSorted((a, b) => b.area[resource] - a.area[resource]).at(0);
      const share = largest ? `. The largest share, ${figure(largest.area[resource])}, is for ${largest.name}` : '';
      const needs = `${figure(area[resource])} ${RESOURCE_NAMES[resource]}, and the chip has ${figure(available[resource])}`;
      return {
        severity: 'error',
        message: `the design does not fit ${board.name}: it needs ${needs}${share}`,
        location: largest?.location,
      };
    });
}
