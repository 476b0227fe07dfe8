import type { ScalarBlock } from '../../lower/scalar-ir.js';
import type { Code } from '../code.js';
import type { Bundle } from './bundle.js';

/**
 * Counts the steps of each lane in loops that only some lanes are in, to find the longest work-item. The mask seldom
 * changes from one iteration to the next, so steps gather in a local until it does.
 */
export class LaneSteps {
  private readonly code: Code;
  private readonly mask: number;
  private readonly pending: number;
  private readonly most: number;
  /** The offset in the workspace of a 64-bit count for each lane. */
  private readonly counts: number;

  constructor(private readonly bundle: Bundle) {
    this.code = bundle.code;
    this.mask = this.code.local('i32');
    [this.pending, this.most] = [0, 1].map(() => this.code.local('i64'));
    this.counts = bundle.kernel.layout.laneSteps;
  }

  begin(): void {
    const { code, bundle } = this;
    code.i64(0).set(this.pending).i64(0).set(this.most);
    bundle.fn.clear(bundle.fn.workspace, this.counts, bundle.lanes * 8);
  }

  add({ steps }: ScalarBlock): void {
    const { code, bundle, mask, pending } = this;
    code.get(bundle.mask).get(mask).op('i32.ne');
    code.if(() => {
      this.flush();
      code.get(bundle.mask).set(mask);
    });
    code.get(pending).i64(steps).op('i64.add').set(pending);
  }

  /** Pushes the most steps that one lane has taken. */
  pushMost(): void {
    this.flush();
    this.code.get(this.most);
  }

  private flush(): void {
    const { code, bundle, counts, pending, most } = this;
    const pushCount = (): Code => bundle.pushLaneAddress(8).access('i64.load', counts);
    const addToLane = (): void => {
      bundle.pushLaneAddress(8);
      pushCount().get(pending).op('i64.add').access('i64.store', counts);
      pushCount().get(most);
      pushCount().get(most).op('i64.gt_u').op('select').set(most);
    };
    bundle.forEachLane(addToLane, () => code.get(this.mask));
    code.i64(0).set(pending);
  }
}
