import { inspect } from 'node:util';
import { counted } from '../../support/format.js';
import type { Core } from '../core.js';

/** A sentence for each fault that has struck nothing and each script that no launch has used. */
export function unusedControls({ faults, scripts, launchedKernels }: Core): string[] {
  const launched = launchedKernels.size > 0 ? `it launched ${[...launchedKernels].join(', ')}` : 'it launched none';
  const whyNot = (kernel: string | undefined): string =>
    kernel === undefined || launchedKernels.has(kernel) ? '' : ` The host launched no kernel ${kernel}: ${launched}.`;
  return [
    ...faults.unused().map(({ fault, matches }) => {
      const outcome = matches > 0 ? `had only ${counted(matches, 'match', 'matches')}` : 'matched nothing';
      return `The fault ${inspect(fault, { breakLength: Infinity })} ${outcome}.${whyNot(fault.kernel)}`;
    }),
    ...[...scripts].flatMap(([kernel, { used }]) =>
      used ? [] : `The script for ${kernel} never ran.${whyNot(kernel)}`,
    ),
  ];
}
