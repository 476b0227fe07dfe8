import { readdirSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';

/** Where Debian's package puts it. */
export const PIGLIT = process.env.PIGLIT_DIR ?? `/usr/lib/${machine()}-linux-gnu/piglit`;

export const GROUPS = ['API and custom programs', 'program files'] as const;

export interface PiglitTest {
  name: string;
  group: (typeof GROUPS)[number];
  /** To be run in `PIGLIT`, against which tests name their include folders. */
  command: string[];
}

export function listTests(): PiglitTest[] {
  const programs = readdirSync(join(PIGLIT, 'bin')).filter((name) => /^cl-(api|custom)-/.test(name));
  const files = ['tests/cl', 'generated_tests/cl']
    .flatMap((folder) => readdirSync(join(PIGLIT, folder), { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((name) => /\.(cl|program_test)$/.test(name));
  return [
    ...programs.sort().map((name) => ({ name, group: GROUPS[0], command: [join(PIGLIT, 'bin', name)] })),
    ...files.sort().map((name) => ({ name, group: GROUPS[1], command: [join(PIGLIT, 'bin/cl-program-tester'), name] })),
  ];
}

/** `pass`, `fail`, `skip` or `warn` as piglit says, and `crash` when it does not get that far. */
export function resultOf(stdout: string): string {
  return /^PIGLIT: \{"result": "(\w+)"/m.exec(stdout)?.[1] ?? 'crash';
}
