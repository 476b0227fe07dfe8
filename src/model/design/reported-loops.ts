import { win32 } from 'node:path';
import type { LoopDesign } from './types.js';

/** The vendor may place a loop on its pragma or on the first line of its body. */
const MAX_LINES_APART = 2;

/** For each place in a vendor's report, our loop there. Unrolled copies share a line, and pair up in order. */
export function matchLoops(places: { file?: string; line: number }[], loops: LoopDesign[]): (LoopDesign | undefined)[] {
  const built = loops.filter(({ remainder }) => !remainder);
  const near = (index: number, lines: number): LoopDesign[] =>
    built.filter(({ location }) => location && Math.abs(location.line - places[index].line) <= lines);
  const isListed = ({ location }: LoopDesign): boolean => places.some(({ line }) => line === location?.line);
  const taken = new Set<LoopDesign | undefined>();
  return places.map(({ file }, index) => {
    const onLine = near(index, 0);
    const found = onLine.length > 0 ? onLine : near(index, MAX_LINES_APART).filter((loop) => !isListed(loop));
    // The source may have been renamed since, so the file only settles a tie.
    const inFile = found.filter(({ location }) => win32.basename(location?.file ?? '') === file);
    const candidates = inFile.length > 0 ? inFile : found;
    const match = candidates.find((loop) => !taken.has(loop)) ?? candidates.at(-1);
    taken.add(match);
    return match;
  });
}
