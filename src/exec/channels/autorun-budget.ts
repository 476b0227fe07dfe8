/** About a million failed polls. */
const STEPS_WITH_NO_LAUNCH = 2 ** 27;
/** About sixteen million. */
const STEPS_WITH_NO_TRANSFER = 2 ** 31;

/**
 * Autorun kernels never end, and some never rest either, such as a free-running counter. This bounds how long they are
 * followed while no launched kernel can move. After that, time passes without them, or the wait is a deadlock.
 */
export class AutorunBudget {
  private sinceLaunchMoved = 0;
  private sinceTransfer = 0;

  constructor(private readonly budget: number) {}

  /** A launched kernel has started or moved. */
  renew(): void {
    this.sinceLaunchMoved = 0;
    this.sinceTransfer = 0;
  }

  spend(steps: number, movedItems: boolean): void {
    this.sinceLaunchMoved += steps;
    this.sinceTransfer = movedItems ? 0 : this.sinceTransfer + steps;
  }

  isSpent(hasLaunches: boolean): boolean {
    const limit = hasLaunches ? Math.max(this.budget, STEPS_WITH_NO_TRANSFER) : STEPS_WITH_NO_LAUNCH;
    return this.sinceLaunchMoved > limit || this.sinceTransfer > STEPS_WITH_NO_TRANSFER;
  }
}
