import { boardAreaOf, estimateOf, readFit } from './area.js';
import { readLoops } from './loops.js';
import { asList, asNode, asNumber, asText, childrenOf, descendantsOf, fileNameOf, type Node } from './nodes.js';
import { ReportError, type ReportParts, type VendorReport, type VendorSource } from './types.js';
import { kernelsInViewer, readUnits } from './units.js';

/** The vendor's JSON files that are read. */
export const PART_NAMES = ['loops', 'mav', 'area', 'info', 'quartus', 'file'];

/** Reports before 17.0 do not give their release, and 16.1 was the first to write a folder. */
const FIRST_FOLDER_RELEASE = 16.1;

function readInfo(info: Node): { target: string; version: string; command: string } {
  const [newer] = childrenOf(asNode(info.compileInfo));
  const row = (title: RegExp): unknown =>
    asList(childrenOf(info).find(({ name }) => title.test(asText(name)))?.data)[0];
  return {
    target: asText(newer?.family ?? row(/^Target Family/)),
    version: asText(newer?.version ?? row(/^AOC Version/)),
    command: asText(newer?.command ?? row(/^Command/)),
  };
}

function readSources({ data, sections }: ReportParts): VendorSource[] {
  const sources = asList(data.get('file'))
    .map(asNode)
    .map(({ path, name, content }) => ({ name: fileNameOf(path ?? name), text: asText(content) }));
  for (let index = 0; sections?.has(`source.${index}`); index++) {
    sources.push({ name: fileNameOf(sections.get(`file.${index}`)), text: sections.get(`source.${index}`) ?? '' });
  }
  return sources.filter(({ name, text }) => name && text);
}

/** Gives one meaning to the files of releases 14.0 to 21.1. Throws `ReportError` if they say nothing of a build. */
export function interpretReport(parts: ReportParts): VendorReport {
  const { data, sections, quartusSummary } = parts;
  const [loopList, viewer, area, info, quartus] = PART_NAMES.map((name) => asNode(data.get(name)));
  const kernelAreas = new Map(
    childrenOf(area)
      .filter((node) => 'compute_units' in node)
      .map((node) => [asText(node.name), node]),
  );
  const kernelOfBlock = new Map(
    kernelsInViewer(viewer).flatMap((kernel) =>
      descendantsOf(kernel)
        .filter(({ type }) => type === 'bb')
        .map((block) => [asText(block.name), asText(kernel.name)]),
    ),
  );
  const loops = readLoops(loopList, kernelOfBlock);
  const units = readUnits(viewer, kernelAreas);
  const fit = readFit(quartus, quartusSummary);
  const names = [...new Set([...loops.keys(), ...units.keys(), ...kernelAreas.keys()])].filter(Boolean);
  if (names.length === 0 && fit.clockMhz === undefined) throw new ReportError('it reports no kernel and no clock');

  const { target, version, command } = readInfo(info);
  const [family, , board] = target.split(',').map((field) => field.trim());
  const isFirstFolder = !sections && 'functions' in loopList;
  return {
    release: asNumber(sections?.get('version') ?? version) ?? (isFirstFolder ? FIRST_FOLDER_RELEASE : undefined),
    family: family || undefined,
    board: sections?.get('board')?.trim() ?? board?.split(':').at(-1),
    boardSpec: sections?.get('board_spec.xml'),
    chipRamBlocks: asNumber(asList(area.max_resources)[2]),
    boardArea: boardAreaOf(area),
    command:
      /^INPUT_ARGS=(.*)/m.exec(sections?.get('compilation_env') ?? '')?.[1] ??
      sections?.get('compileoptions') ??
      command,
    sources: readSources(parts),
    kernels: names.map((name) => ({
      name,
      style: loops.get(name)?.style,
      loops: loops.get(name)?.loops ?? [],
      units: units.get(name) ?? [],
      estimate: estimateOf(kernelAreas.get(name)),
      fitted: fit.kernels.get(name),
    })),
    estimate: estimateOf({ total: area.total }),
    fitted: fit.design,
    clockMhz: fit.clockMhz,
  };
}
