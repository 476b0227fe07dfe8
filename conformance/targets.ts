import { spawn } from 'node:child_process';
import { Launcher, outcomeOf, type Ran } from '../test/bridge/support.js';
import { PIGLIT } from './piglit.js';

/** An OpenCL implementation under test. */
export interface Target {
  run(command: string[]): Promise<Ran>;
  close(): Promise<void>;
}

/** One `fpgacl run` serves every test, so the compiler starts once. */
export async function openEmulator(): Promise<Target> {
  const launcher = await Launcher.open(['--driver', 'standard']);
  return { run: (command) => launcher.run(command, { cwd: PIGLIT }), close: () => launcher.close() };
}

/** An installed implementation, by the name of its file in /etc/OpenCL/vendors. */
export function openPeer(name: string): Target {
  const env = { ...process.env, OCL_ICD_VENDORS: `${name}.icd` };
  return {
    run: ([program, ...args]) => outcomeOf(spawn(program, args, { cwd: PIGLIT, env })),
    close: async () => {},
  };
}
