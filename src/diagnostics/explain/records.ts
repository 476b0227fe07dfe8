/** Copies the model's records into the public types, field by field, so that no internal member leaks out. */
import type * as ir from '../../compiler/ir/types.js';
import type * as channels from '../../exec/channels/activity.js';
import type * as design from '../../model/design/types.js';
import type * as timing from '../../model/timing/types.js';
import type {
  Area,
  ChannelActivity,
  LoopActivity,
  LoopLimit,
  MemorySummary,
  Operations,
  PortActivity,
  SourceLocation,
  StageActivity,
  UnitActivity,
} from '../types.js';

export function publicLocation(location: ir.SourceLocation | undefined): SourceLocation | undefined {
  return location && { file: location.file, line: location.line, column: location.column };
}

export function publicArea({ alms, ramBlocks, dsps }: design.Area): Area {
  return { alms, ramBlocks, dsps };
}

export function publicLimit({ kind, description, locations, advice }: design.LoopLimit): LoopLimit {
  return { kind, description, locations: locations.flatMap((location) => publicLocation(location) ?? []), advice };
}

export function publicMemory(memory: design.OnChipMemory): MemorySummary {
  return {
    name: memory.name,
    space: memory.space,
    bytes: memory.bytes,
    implementation: memory.implementation,
    banks: memory.banks,
    bankWidthBytes: memory.bankWidthBytes,
    isShiftRegister: memory.isShiftRegister ?? false,
    replicas: memory.replicas,
    privateCopies: memory.privateCopies,
    doublePumped: memory.doublePumped,
    readPorts: memory.readPorts,
    writePorts: memory.writePorts,
    stallCycles: memory.stallCycles,
    area: publicArea(memory.area),
    location: publicLocation(memory.location),
  };
}

export function publicOperations(operations: timing.Operations): Operations {
  const { float, double, integer, bytesRead, bytesWritten, dramBytes } = operations;
  return { float, double, integer, bytesRead, bytesWritten, dramBytes };
}

export function publicUnit({ unit, groupCount, busyNs, groups }: timing.UnitActivity): UnitActivity {
  return { unit, groupCount, busyNs, groups: groups.map(({ group, startNs, endNs }) => ({ group, startNs, endNs })) };
}

export function publicPort(port: timing.PortActivity): PortActivity {
  const { direction, kind, argument, requestedBytes, dramBytes, burstWords, stall, occupancy, bytesPerNs } = port;
  const location = publicLocation(port.location);
  return { direction, kind, argument, location, requestedBytes, dramBytes, burstWords, stall, occupancy, bytesPerNs };
}

export function publicLoop({ location, iterations, stall, occupancy }: timing.LoopActivity): LoopActivity {
  return { location: publicLocation(location), iterations, stall, occupancy };
}

/** The name of the array that a channel such as `rows[2][0]` belongs to, or else its own. */
export function channelVariable(channel: string): string {
  return channel.replace(/\[.*/, '');
}

export function publicChannel(
  activity: channels.ChannelActivity,
  built: design.Design,
  durationNs: number,
): ChannelActivity {
  const { channel, depth, items, peakFill, writer, reader, writerStallNs, readerStallNs } = activity;
  const itemsPerNs = durationNs > 0 ? items / durationNs : 0;
  const widthBytes = built.channels.find(({ variable }) => variable.name === channelVariable(channel))?.widthBytes ?? 0;
  const rates = { occupancy: (1000 * itemsPerNs) / built.clockMhz, bytesPerNs: itemsPerNs * widthBytes };
  return { channel, depth, items, peakFill, writer, reader, writerStallNs, readerStallNs, ...rates };
}

export function publicStage({ kernel, autorun, busyNs, stalledNs }: channels.StageActivity): StageActivity {
  return { kernel, autorun, busyNs, stalledNs };
}
