import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type HostSettings, hostEnvironment } from './host-environment.js';
import { processState } from './process-state.js';
import { aliasOf } from './sdk/alias.js';
import { ensureSdk } from './sdk/build.js';
import { ServerProcess } from './server-process.js';
import { COMMAND_PID_FILE, type RunSettings } from './server-settings.js';

/** How the host ended, or how a shell would report that it could not start. */
export type Ending = { status: number } | { signal: NodeJS.Signals };

export interface RunResult {
  ending: Ending;
  failsStrict: boolean;
}

const FORWARDED: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];
const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

const STATUS_NOT_FOUND = 127;
const STATUS_NOT_RUNNABLE = 126;

/** How long one side has to end by itself after the other has been killed. */
const GRACE_MS = 2000;

/** Runs a command with the emulated boards as its OpenCL platform, and with this process's standard streams. */
export async function runHost([command, ...args]: string[], settings: RunSettings & HostSettings): Promise<RunResult> {
  const sdk = await ensureSdk();
  // mkdtemp gives the folder to its owner alone, which is what keeps other users off the socket in it.
  const channelFolder = mkdtempSync(join(resolve(tmpdir()), 'fpgacl-'));
  const server = new ServerProcess({ ...settings, channelFolder, socketsAddon: sdk.socketsAddon });
  try {
    const ready = await server.ready();
    const env = hostEnvironment(aliasOf(sdk, ready.release), channelFolder, ready, settings);
    const host = spawn(command, args, { env, stdio: 'inherit' });
    writeFileSync(join(channelFolder, COMMAND_PID_FILE), `${host.pid ?? ''}`);
    const ending = await supervise(host, server);
    const finished = await server.finish('signal' in ending ? GRACE_MS : undefined);
    if (!finished) console.error('fpgacl: the emulator did not stop in time, so its findings and reports are lost');
    return { ending, failsStrict: finished?.failsStrict ?? false };
  } finally {
    server.kill();
    rmSync(channelFolder, { recursive: true, force: true });
  }
}

async function supervise(host: ChildProcess, server: ServerProcess): Promise<Ending> {
  const forward = (signal: NodeJS.Signals): void => {
    const hostHasIt = FROM_KEYBOARD.includes(signal) && processState(process.pid)?.inForeground;
    if (!hostHasIt) host.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  // A host that is in a call, or makes one soon, ends by itself and says why.
  server.exited.then(() => setTimeout(() => host.kill('SIGKILL'), GRACE_MS).unref());
  try {
    const [status, signal] = await once(host, 'exit');
    return signal ? { signal } : { status };
  } catch (error) {
    return failureToStart(host.spawnfile, error as NodeJS.ErrnoException);
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}

function failureToStart(command: string, { code, message }: NodeJS.ErrnoException): Ending {
  if (code !== 'ENOENT') {
    console.error(`fpgacl: ${command} cannot be run: ${code === 'EACCES' ? 'it is not executable' : message}`);
    return { status: STATUS_NOT_RUNNABLE };
  }
  const advice = command.includes('/') ? '' : ` on the PATH. For a program in this folder, write ./${command}`;
  console.error(`fpgacl: ${command} was not found${advice}`);
  return { status: STATUS_NOT_FOUND };
}

/** Ends this process as the host ended. */
export function endLike(ending: Ending): void {
  if ('status' in ending) {
    process.exitCode = ending.status;
    return;
  }
  const { signal } = ending;
  process.exitCode = 128 + constants.signals[signal];
  // A shell stops its script only for a command that died of the signal. The other signals would dump our own core.
  if (['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'].includes(signal)) process.kill(process.pid, signal);
  else if (signal !== 'SIGPIPE') console.error(`fpgacl: the host was killed by ${signal}`);
}
