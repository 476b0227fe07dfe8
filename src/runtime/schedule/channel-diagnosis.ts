import type { BlockedKernel } from '../../exec/channels/activity.js';
import type { Command } from '../commands/command.js';
import { CL_RUNNING } from '../execution-status.js';
import type { Device } from '../objects/device.js';

const MAX_AUTORUN_LISTED = 8;
const VERBS = { read: 'is blocked reading', write: 'is blocked writing', poll: 'keeps polling' };

function describe({ kernel, run, location, action, channel, fill, depth }: BlockedKernel): string {
  const place = location ? ` at ${location.file}:${location.line}` : '';
  return `${run ? 'kernel' : 'autorun kernel'} ${kernel} ${VERBS[action]} channel ${channel}${place} (fill ${fill}, depth ${depth})`;
}

function describeOutput({ kernel, output }: BlockedKernel): string[] {
  if (!output) return [];
  const lines = output.trimEnd().split('\n');
  return [`Pending printf output of ${kernel}:`, ...lines.map((line) => `  ${line}`)];
}

/** Why a kernel that the device has no launch of is missing, given its launches on other devices. */
function explainMissing(peer: string, { direction }: BlockedKernel, device: Device, elsewhere: Command[]): string {
  const failure = device.launchFailures.get(peer);
  if (failure) return `failed in its last launch: ${failure.replace(/\.$/, '')}`;
  if (elsewhere.length > 0)
    return `is enqueued on ${elsewhere[0].device} and not on ${device}, and each device has its own channels`;
  const amount = direction === 'write' ? 'reads fewer items than are written' : 'writes fewer items than are read';
  return `is not running: it was never enqueued, or it has ended and ${amount}`;
}

/** Why the kernel at the other end of a blocked kernel's channel is not running. */
function explainAbsentPeer(blocked: BlockedKernel, device: Device, pending: readonly Command[]): string {
  const { kernel, peer, channel } = blocked;
  if (blocked.outsideCause) return blocked.outsideCause;
  if (peer === undefined) return `no kernel in the program is at the other end of ${channel}`;
  const launches = pending.filter(({ launch }) => launch?.name === peer);
  const waiting = launches.find((command) => command.device === device);
  if (!waiting) return `${peer}, at the other end of ${channel}, ${explainMissing(peer, blocked, device, launches)}`;
  const ahead = pending.find(
    ({ queue, status, id, launch }) => queue === waiting.queue && status === CL_RUNNING && id < waiting.id && launch,
  );
  if (ahead && waiting.queue.inOrder)
    return (
      `${ahead.launch?.name} and ${peer} are on one in-order queue (${waiting.queue}), so ${peer} cannot start until ` +
      `${ahead.launch?.name} ends. Give each kernel its own queue`
    );
  const awaited = waiting.awaited?.find(({ ended }) => !ended);
  if (awaited) return `${peer} cannot start because it waits for ${awaited}, but it must run together with ${kernel}`;
  if (waiting.heldBy === 'reprogramming')
    return `${peer} is held back by a reprogramming, which waits for ${kernel}. Kernels that share a channel must come from one program`;
  return `${peer} is enqueued, but behind commands that cannot end`;
}

/** All the kernels that a blocked one needs are running, so they wait for each other. */
function explainCycle(blocked: readonly BlockedKernel[]): string {
  const full = blocked.find(({ action }) => action === 'write');
  if (!full)
    return 'every kernel waits to read, so one of them reads more items than are written, or reads before it writes';
  return (
    `the depth of ${full.channel} (${full.depth}) is too small: ${full.kernel} has to write more to it before ` +
    `${full.peer} reads any. Deepen it, or make the two use their channels in the same order`
  );
}

/** A copy of an autorun kernel is named with its ids, and its peers may know it without them. */
function namesOf({ kernel }: BlockedKernel): string[] {
  return [kernel, kernel.replace(/\W.*/, '')];
}

/** The blocked launches, and then the autorun kernels that they wait for. Other autorun kernels are merely idle. */
function involved(blocked: readonly BlockedKernel[]): BlockedKernel[] {
  const reached = new Set(blocked.filter(({ run }) => run));
  for (const { peer } of reached)
    for (const other of blocked) if (peer !== undefined && namesOf(other).includes(peer)) reached.add(other);
  return [...reached];
}

function likelyCauses(blocked: readonly BlockedKernel[], device: Device, pending: readonly Command[]): string[] {
  const names = new Set(blocked.flatMap(namesOf));
  const suspects = blocked.filter(({ peer }) => peer === undefined || !names.has(peer));
  if (suspects.length === 0) return [explainCycle(blocked)];
  const onePerPeer = new Map(suspects.toReversed().map((suspect) => [suspect.outsideCause ?? suspect.peer, suspect]));
  return [...onePerPeer.values()].reverse().map((suspect) => explainAbsentPeer(suspect, device, pending));
}

/** The lines of a deadlock report for one device. `pending` is the commands of all devices that have not ended. */
export function describeBlockedKernels(device: Device, pending: readonly Command[]): string[] {
  const blocked = involved(device.channels?.blocked() ?? []);
  const launched = blocked.filter(({ run }) => run);
  if (launched.length === 0) return [];
  const autorun = blocked.filter(({ run }) => !run);
  const unlisted = autorun.length - MAX_AUTORUN_LISTED;
  return [
    ...[...launched, ...autorun.slice(0, MAX_AUTORUN_LISTED)].map(describe),
    ...(unlisted > 0 ? [`and ${unlisted} more calls of autorun kernels cannot go through`] : []),
    ...blocked.flatMap(describeOutput),
    ...likelyCauses(blocked, device, pending).map((cause) => `Likely cause: ${cause}.`),
  ];
}
