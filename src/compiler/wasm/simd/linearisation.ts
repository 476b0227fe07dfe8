import type { ControlFlow } from '../../ir/control-flow.js';
import type { ScalarBlock } from '../../lower/scalar-ir.js';
import type { ProgramPoint } from '../structure.js';
import { isUniform, type Shapes } from './shapes.js';

/**
 * Where a bundle goes next. When its lanes part, some wait at a later place while the others run on, and the bundle
 * always moves to the first place at which lanes may wait. Where none can, a branch is a plain jump. After Moll and
 * Hack, "Partial Control-Flow Linearization".
 */
export class Linearisation {
  /** The places that the bundle may reach with no lanes, or with others than it came with. They need a mask. */
  readonly masked = new Set<ProgramPoint>();
  /** Where lanes may be waiting while the bundle is at each place. */
  private readonly waiting: Map<ProgramPoint, Set<ProgramPoint>>;
  /** The same on arrival at a loop's header from outside. */
  private readonly waitingOutside = new Map<ProgramPoint, Set<ProgramPoint>>();
  private readonly positions: Map<ProgramPoint, number>;

  constructor(
    places: ProgramPoint[],
    private readonly flow: ControlFlow<ScalarBlock>,
    shapes: Shapes,
  ) {
    this.positions = new Map(places.map((place, position) => [place, position]));
    this.waiting = new Map(places.map((place) => [place, new Set()]));
    for (const place of places) {
      if (this.masked.has(place)) this.plan(place, []);
      if ('header' in place) continue;
      const loop = flow.loopOf(place);
      if (loop?.header === place && shapes.divergence.splits(loop)) {
        // Lanes that left in earlier iterations wait at the exits.
        const waiting = this.waitingAt(place);
        this.waitingOutside.set(place, new Set(waiting));
        for (const block of loop.blocks) {
          for (const successor of block.successors)
            if (!loop.blocks.has(successor)) waiting.add(this.placeOf(block, successor));
        }
        for (const exit of waiting) this.masked.add(exit);
      }
      const targets = place.successors.map((successor) => this.placeOf(place, successor));
      const parts = place.terminator.kind === 'branch' && !isUniform(shapes.at(place.terminator.condition, place));
      if (parts || targets.length === 0) this.plan(place, targets, true);
      else for (const target of targets) this.plan(place, [target]);
    }
  }

  /** An edge back to a header leads to the end of its loop, where the lanes gather for the next iteration. */
  placeOf(from: ScalarBlock, to: ScalarBlock): ProgramPoint {
    return this.flow.position(to) > this.flow.position(from) ? to : (this.flow.loopOf(to) as ProgramPoint);
  }

  /** Where to go from a place once lanes were sent to `targets`. Undefined when every lane has returned. */
  next(from: ProgramPoint, targets: ProgramPoint[]): ProgramPoint | undefined {
    return this.first([...this.waitingAt(from), ...targets]);
  }

  /** Where to go when no lane waits at a place. */
  skip(place: ProgramPoint): ProgramPoint | undefined {
    return this.first([...(this.waitingOutside.get(place) ?? this.waitingAt(place))]);
  }

  private waitingAt(place: ProgramPoint): Set<ProgramPoint> {
    return this.waiting.get(place) as Set<ProgramPoint>;
  }

  private first(places: ProgramPoint[]): ProgramPoint | undefined {
    const positionOf = (place: ProgramPoint): number => this.positions.get(place) as number;
    return places.sort((left, right) => positionOf(left) - positionOf(right))[0];
  }

  private plan(from: ProgramPoint, targets: ProgramPoint[], parts = false): void {
    const next = this.next(from, targets);
    if (!next) return;
    if (parts || next !== targets[0]) this.masked.add(next);
    for (const place of [...this.waitingAt(from), ...targets]) {
      if (place === next) continue;
      this.waitingAt(next).add(place);
      this.masked.add(place);
    }
  }
}
