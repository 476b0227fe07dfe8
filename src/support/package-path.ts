import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This module runs from dist/src/support.
const PACKAGE_ROOT = fileURLToPath(new URL('../../..', import.meta.url));

/** The absolute path of a file that ships with the package, such as a kernel or a C source. */
export function packagePath(...parts: string[]): string {
  return join(PACKAGE_ROOT, ...parts);
}
