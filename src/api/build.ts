import { buildSource, compileSource, linkBinaries, loadBinary } from '../runtime/binary/building.js';
import type { ImageContents } from '../runtime/binary/format.js';
import { CLError, EmulatorError, type ErrorCode, LinkError } from '../runtime/error.js';
import type { CLContext, CLDevice, CLProgram } from '../runtime/handles.js';
import type { Device } from '../runtime/objects/device.js';
import { type DeviceProgram, Program } from '../runtime/objects/program.js';
import { checked, checkedList } from './arguments.js';
import { buildCallback, buildEach, checkedOptions, chosenDevices, requireNoKernels } from './build-steps.js';
import { driverOf } from './drivers/drivers.js';
import { entry } from './entry.js';
import type { BuildNotify, Nullable } from './types.js';

type Devices = Nullable<readonly CLDevice[]>;

/** Whether the options define a macro that the source uses, and that the binary was not built with. */
function changesMacros(options: string, binary: ImageContents): boolean {
  const macrosIn = (text: string): string[] => text.match(/(?<=(?:^|\s)"?-D"?\s*"?)\w[^\s"]*/g) ?? [];
  const built = macrosIn(binary.options);
  const words = new Set(binary.source.match(/\w+/g));
  return macrosIn(options).some((macro) => !built.includes(macro) && words.has(macro.split(/\W/)[0]));
}

function buildBinary(program: Program, device: Device, options: string): DeviceProgram {
  const { binary } = program.on(device);
  if (!binary) throw new Error(`there is no binary for ${device}`);
  if (binary.kind !== 'executable') return linkBinaries(device, [binary], options);
  if (options.trim() !== '' && !binary.options.includes(options))
    program.core.notice(
      'build-options-ignored',
      `the options "${options}" have no effect on ${program}, whose binary was built with "${binary.options}"`,
      !changesMacros(options, binary),
    );
  return { ...loadBinary(device, binary), options };
}

/** A failure's message holds the build log. `notify` is called before this returns or throws. */
export const clBuildProgram = entry(
  'clBuildProgram',
  <Data = undefined>(
    programHandle: CLProgram,
    deviceList?: Devices,
    buildOptions?: Nullable<string>,
    notify?: Nullable<BuildNotify<Data>>,
    userData?: Data,
  ): void => {
    const program = checked('program', programHandle);
    const devices = chosenDevices(program, deviceList);
    const done = buildCallback(notify, userData);
    requireNoKernels(program);
    const fromSource = program.origin === 'source';
    if (!fromSource && program.origin !== 'binary')
      throw new CLError('CL_INVALID_OPERATION', `${program} was made from neither source nor a binary`);
    if (fromSource && !program.context.settings.buildsSource)
      throw new EmulatorError(
        'CL_COMPILER_NOT_AVAILABLE',
        'this compiler mode takes only binaries. Make one with "fpgacl aoc", or unset CL_CONTEXT_COMPILER_MODE_INTELFPGA',
      );
    // The vendor's runtime stores a binary's options without reading them.
    const unread = !fromSource && driverOf(program.context).binariesAreBuilt;
    const options = unread ? String(buildOptions ?? '') : checkedOptions(buildOptions, 'CL_INVALID_BUILD_OPTIONS');
    const failure = buildEach(program, devices, options, 'CL_BUILD_PROGRAM_FAILURE', (device) =>
      (fromSource ? buildSource : buildBinary)(program, device, options),
    );
    done(program);
    if (failure) throw failure;
  },
);

function requireSeparateCompilation(devices: readonly Device[], code: ErrorCode): void {
  if (!devices.every((device) => driverOf(device).compilesSeparately))
    throw new EmulatorError(
      code,
      "the vendor's runtime only builds whole programs. The standard driver compiles and links",
    );
}

function headersOf(
  programs: Nullable<readonly CLProgram[]>,
  names: Nullable<readonly string[]>,
): Record<string, string> {
  if (!programs?.length && !names?.length) return {};
  const headers = checkedList('program', programs);
  if (!Array.isArray(names) || names.length !== headers.length || names.some((name) => typeof name !== 'string'))
    throw new CLError('CL_INVALID_VALUE', `expected an array of ${headers.length} names, one for each header`);
  // The first header of a name is the one that counts.
  return Object.fromEntries(headers.map(({ source }, index) => [names[index], source]).reverse());
}

export const clCompileProgram = entry(
  'clCompileProgram',
  <Data = undefined>(
    programHandle: CLProgram,
    deviceList?: Devices,
    compileOptions?: Nullable<string>,
    headerPrograms?: Nullable<readonly CLProgram[]>,
    headerNames?: Nullable<readonly string[]>,
    notify?: Nullable<BuildNotify<Data>>,
    userData?: Data,
  ): void => {
    const program = checked('program', programHandle);
    const devices = chosenDevices(program, deviceList);
    const headers = headersOf(headerPrograms, headerNames);
    const done = buildCallback(notify, userData);
    requireSeparateCompilation(devices, 'CL_COMPILER_NOT_AVAILABLE');
    requireNoKernels(program);
    if (program.origin !== 'source') throw new CLError('CL_INVALID_OPERATION', `${program} has no source`);
    const options = checkedOptions(compileOptions, 'CL_INVALID_COMPILER_OPTIONS');
    const failure = buildEach(program, devices, options, 'CL_COMPILE_PROGRAM_FAILURE', (device) =>
      compileSource(program, device, options, headers),
    );
    done(program);
    if (failure) throw failure;
  },
);

/** All of the programs must be compiled for the device, or else none. */
function partsFor(device: Device, programs: readonly Program[]): ImageContents[] {
  const parts = programs
    .flatMap((program) => program.on(device).binary ?? [])
    .filter(({ kind }) => kind !== 'executable');
  if (parts.length === 0 || parts.length === programs.length) return parts;
  throw new CLError(
    'CL_INVALID_OPERATION',
    `only ${parts.length} of the ${programs.length} programs are compiled for ${device}`,
  );
}

export const clLinkProgram = entry(
  'clLinkProgram',
  <Data = undefined>(
    contextHandle: CLContext,
    deviceList: Devices,
    linkOptions: Nullable<string>,
    inputs: readonly CLProgram[],
    notify?: Nullable<BuildNotify<Data>>,
    userData?: Data,
  ): CLProgram => {
    const context = checked('context', contextHandle);
    const devices = chosenDevices(context, deviceList);
    const programs = checkedList('program', inputs);
    const done = buildCallback(notify, userData);
    requireSeparateCompilation(devices, 'CL_LINKER_NOT_AVAILABLE');
    const options = checkedOptions(linkOptions, 'CL_INVALID_LINKER_OPTIONS', true);
    const targets = devices.filter((device) => partsFor(device, programs).length > 0);
    if (targets.length === 0)
      throw new CLError('CL_INVALID_OPERATION', 'none of the programs has been compiled with clCompileProgram');
    const program = new Program(context, [...new Set(devices)], 'link');
    const failure = buildEach(program, targets, options, 'CL_LINK_PROGRAM_FAILURE', (device) =>
      linkBinaries(device, partsFor(device, programs), options),
    );
    done(program);
    if (failure) throw new LinkError(program.handle, failure);
    return program;
  },
);
