import { type Access, conflicts } from '../../../compiler/analysis/accesses.js';
import { ANY_ID, GROUP_X } from '../../../compiler/analysis/id-dependence.js';
import { isParameter, isRestricted } from '../../../compiler/analysis/pointers.js';
import { ceilPowerOfTwo } from '../../../compiler/ir/layout.js';
import type { Block } from '../../../compiler/ir/types.js';
import { acrossLanes, type KernelContext } from '../context.js';
import type { LoadStoreKind, LoadStoreUnit } from '../types.js';

/** The vendor's reports give each cached unit 512 kilobits. */
const LOAD_CACHE_BYTES = 64 * 1024;
const MIN_CONSTANT_CACHE_BYTES = 16 * 1024;
/** Assumed: a hit in the constant cache. */
const CONSTANT_LATENCY = 12;
const STORE_LATENCY = 4;
/** A struct copy or a fill goes through its unit in pieces of this size. */
const MAX_PIECE_BYTES = 256;

/** Program-scope tables are built into the design as ROMs. */
export function isOffChip({ space, roots }: Access): boolean {
  if (space === 'constant') return roots.length === 0 || roots.some(isParameter);
  return space !== 'private' && space !== 'local';
}

function constantCacheBytes({ constCacheBytes = 0 }: KernelContext['options']): number {
  return ceilPowerOfTwo(Math.max(constCacheBytes, MIN_CONSTANT_CACHE_BYTES));
}

/** An older compiler widens each access over the lanes first, gaps and all, and then cannot merge them. */
function offChipPorts(context: KernelContext): Access[] {
  const { technology, accesses, ports } = context;
  return ports.filter(isOffChip).flatMap((port) => {
    const { lanes, stride } = acrossLanes(context, port);
    if (technology.mergesInterleaved || lanes !== 'coalesced' || port.instructions.length === 1) return port;
    const members = accesses.filter(({ leader }) => port.instructions.includes(leader));
    if (Math.abs(stride) <= members[0].bytes) return port;
    return members.map((member) => ({ ...member, bytes: Math.abs(stride) }));
  });
}

export function buildLoadStoreUnits(context: KernelContext): LoadStoreUnit[] {
  const { graph, idDependences, strides, technology, simd, board } = context;
  const ports = offChipPorts(context);
  const writes = ports.filter(({ direction }) => direction === 'write');
  const reads = ports.filter(({ direction, block }) => direction === 'read' && !graph.isRemainder(block));
  const usedIds = graph.instructions.reduce(
    (ids, one) => (one.op === 'workItem' ? ids | idDependences.of(one) : ids),
    0,
  );

  /** An address may come again unless it moves with every id that the kernel uses, and evenly with every loop. */
  const repeats = ({ pointer, address, leader }: Access): boolean => {
    for (let loop = graph.loopOf(leader); loop; loop = loop.parent) {
      const stride = strides.acrossIterations(address, loop);
      if (stride === 0 || Number.isNaN(stride)) return true;
    }
    return (usedIds & ANY_ID & ~idDependences.of(pointer)) !== 0;
  };
  /** A read can follow a write further down the pipeline, or in the next iteration of a loop around both. */
  const isReadBack = (write: Access): boolean => {
    let loop = graph.loopOf(write.leader);
    while (loop?.parent) loop = loop.parent;
    const follows = (read: Access): boolean =>
      graph.precedes(write.leader, read.leader) ||
      (loop?.blocks.has(read.block) === true && !isOwnElement(read, write));
    return reads.some((read) => conflicts(read, write) && follows(read));
  };
  const isOwnElement = (read: Access, write: Access): boolean =>
    read.key === write.key &&
    read.address.offset === write.address.offset &&
    patternOf(context, write, write.bytes) !== 'irregular' &&
    !repeats(write);

  return ports.map((access): LoadStoreUnit => {
    const { instructions, block, direction, leader, roots } = access;
    const { lanes, bytes, copies } = acrossLanes(context, access);
    const widthBytes = Math.min(bytes, MAX_PIECE_BYTES);
    const pattern = patternOf(context, access, widthBytes);
    const isVolatile = leader.op === 'load' && leader.volatile;
    const readOnly = direction === 'read' && !isVolatile && !writes.some((write) => conflicts(access, write));
    const writeAck = direction === 'write' && isReadBack(access);
    const wordBytes = Math.min(ceilPowerOfTwo(widthBytes), board.memory.wordBytes);
    const declared = leader.op === 'load' || leader.op === 'store' ? leader.alignment : widthBytes;
    const aligned = declared >= wordBytes || strides.alignmentOf(access.address, simd) >= wordBytes;
    const reuses = readOnly && (pattern === 'irregular' || (pattern !== 'constant' && repeats(access)));
    const rereads = readOnly && pattern === 'constant' && graph.loopOf(leader) !== undefined;
    const cached = (reuses || rereads) && roots.some(isRestricted);
    const inOrder = pattern === 'sequential' && aligned && !reuses && (direction === 'read' ? readOnly : !writeAck);
    const kind = kindOf(context, access, inOrder);
    const ownCache = cached ? LOAD_CACHE_BYTES : 0;
    const storeLatency = writeAck ? technology.writeAckLatency : STORE_LATENCY;
    const memoryLatency = direction === 'read' || kind === 'atomic' ? technology.loadLatency : storeLatency;
    return {
      instructions,
      block,
      direction,
      kind,
      argument: roots.length === 1 && isParameter(roots[0]) ? roots[0].index : undefined,
      widthBytes,
      lanes,
      copies,
      pattern,
      aligned,
      sameAcrossGroups: (idDependences.of(access.pointer) & GROUP_X) === 0,
      cacheBytes: kind === 'constant-cache' ? constantCacheBytes(context.options) : ownCache,
      writeAck,
      remainder: graph.isRemainder(block),
      latencyCycles: kind === 'constant-cache' ? CONSTANT_LATENCY : memoryLatency,
      location: leader.location,
    };
  });
}

/** Successive requests come from successive iterations in a single work-item kernel, and else from work-items. */
function patternOf(context: KernelContext, access: Access, widthBytes: number): LoadStoreUnit['pattern'] {
  const { graph, strides, shape, simd } = context;
  if (access.leader.op === 'groupCopy') return 'sequential';
  const loop = graph.loopOf(access.leader);
  const byIteration = loop ? strides.acrossIterations(access.address, loop) : 0;
  const byItem = shape.style === 'ndrange' ? strides.acrossLanes(access.address) * simd : 0;
  const step = Math.abs(byItem === 0 ? byIteration : byItem);
  if (Number.isNaN(step)) return 'irregular';
  if (step === 0) return 'constant';
  return step <= widthBytes ? 'sequential' : 'strided';
}

function kindOf({ graph, shape, technology }: KernelContext, access: Access, inOrder: boolean): LoadStoreKind {
  if (access.leader.op === 'atomic') return 'atomic';
  if (access.space === 'constant') return 'constant-cache';
  if (!inOrder) return 'burst-coalesced';
  const loop = graph.loopOf(access.leader);
  const isEntry = (block: Block): boolean => block === (loop?.header ?? graph.blocks[0]);
  if (!isEntry(access.block)) return 'burst-coalesced';
  const oneRun = shape.style === 'ndrange' ? !loop && shape.groupInvariant : !loop?.parent;
  if (technology.streams && oneRun) return 'streaming';
  return access.direction === 'read' && shape.style === 'single-work-item' ? 'prefetching' : 'burst-coalesced';
}
