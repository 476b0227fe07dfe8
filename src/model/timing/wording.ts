import type { SourceLocation } from '../../compiler/ir/types.js';

/** Such as " on line 12", or nothing. */
export function onLine(location: SourceLocation | undefined): string {
  return location ? ` on line ${location.line}` : '';
}
