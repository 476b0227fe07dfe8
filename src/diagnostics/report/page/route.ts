/** The address says what is shown, so that links, reloads and the back button work: `#2`, or `#2/findings`. */

export interface Route {
  /** From 1, and 0 for the overview. */
  tab: number;
  anchor?: string;
}

export function hashOf({ tab, anchor }: Route): string {
  return anchor ? `#${tab}/${slugOf(anchor)}` : `#${tab}`;
}

export function slugOf(anchor: string): string {
  return anchor.match(/\w+/g)?.join('-') ?? '';
}

export function currentRoute(firstTab: number, lastTab: number): Route {
  const [, number, anchor] = /^#(\d+)(?:\/([\w-]+))?$/.exec(location.hash) ?? [];
  const tab = Number(number);
  return tab >= firstTab && tab <= lastTab ? { tab, anchor } : { tab: firstTab };
}
