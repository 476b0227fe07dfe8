import { splitBoardList } from '../boards/board-list.js';
import { DEFAULT_BOARD } from '../boards/catalog.js';
import { DRIVER_NAMES, PLATFORM_NAMES, type RuntimeOptions } from '../runtime/options.js';
import { vendorVariable } from './drivers/vendor.js';

type Environment = NonNullable<RuntimeOptions['env']>;

function choice<Name extends string>(env: Environment, variable: string, names: readonly Name[]): Name | undefined {
  const value = env[variable];
  const name = names.find((candidate) => candidate === value);
  if (value && !name) throw new TypeError(`${variable} must be one of ${names.join(', ')}, not "${value}"`);
  return name;
}

/** The options of the default runtime. */
export function optionsFromEnvironment(env: Environment): RuntimeOptions {
  const offline = vendorVariable(env, 'CL_CONTEXT_OFFLINE_DEVICE')?.replace(/^\+/, '');
  const boards = splitBoardList(env.FPGACL_BOARD || offline || DEFAULT_BOARD);
  // The vendor's two emulators take their number of devices from these variables.
  const copies = vendorVariable(env, 'CL_CONTEXT_EMULATOR_DEVICE') ?? env.CL_CONFIG_CPU_EMULATE_DEVICES ?? '';
  return {
    boards: boards.length === 1 && /^[1-9]\d?$/.test(copies) ? Array(Number(copies)).fill(boards[0]) : boards,
    driver: choice(env, 'FPGACL_DRIVER', DRIVER_NAMES),
    platform: choice(env, 'FPGACL_PLATFORM', PLATFORM_NAMES),
  };
}
