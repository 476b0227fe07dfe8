import cl from '../../index.js';
import { CLError } from '../../runtime/error.js';
import type { CLPlatform } from '../../runtime/handles.js';
import type { Host } from '../host.js';
import { CALL_NAMES, CALLS, EXTENSIONS, refusalOf } from '../protocol/calls.js';
import { type Room, wordsAt } from '../protocol/parameters.js';
import { WORD_BYTES } from '../protocol/wire.js';
import { propertiesAt, storeHandles } from './lists.js';
import type { Handlers } from './types.js';

const CL_QUEUE_PROPERTIES = 0x1093;

/** What an ICD loader asks for by name, and what a host may. */
const CALLS_BY_NAME = ['clIcdGetPlatformIDsKHR', 'clGetPlatformInfo', ...Object.keys(EXTENSIONS)];

function checkRoom({ size, address, neededAddress }: Room): void {
  if (size === 0 && address !== 0) throw new CLError('CL_INVALID_VALUE', 'the array for the result has 0 entries');
  if (address === 0 && neededAddress === 0) throw new CLError('CL_INVALID_VALUE', 'both outputs are NULL');
}

export function platformHandlers(host: Host) {
  const { platform: own } = host.runtime;

  const listPlatforms = (room: Room): void => {
    checkRoom(room);
    storeHandles(host, [own], room);
  };

  const findDevices = (platform: CLPlatform | null, type: number) => {
    const devices = cl.clGetDeviceIDs(platform ?? own, type);
    host.search = 'found devices';
    return devices;
  };

  const contextProperties = (address: number): (number | CLPlatform)[] | null => {
    host.readEnvironment();
    const entries = propertiesAt(host, address)?.flatMap(([name, value]) => [
      name,
      name === cl.CL_CONTEXT_PLATFORM ? host.handleAt<'platform'>(value) : value,
    ]);
    return entries ? [...entries, 0] : null;
  };

  const functionAddress = (name: string): number => {
    const call = CALL_NAMES.find((known) => known === name && CALLS_BY_NAME.includes(name));
    return call ? wordsAt(host, host.addresses.dispatchTable + CALL_NAMES.indexOf(call) * WORD_BYTES, 1)[0] : 0;
  };

  return {
    clGetPlatformIDs: listPlatforms,
    clIcdGetPlatformIDsKHR: listPlatforms,
    clGetExtensionFunctionAddress: functionAddress,
    clGetExtensionFunctionAddressForPlatform: (platform, name) => (platform === own ? functionAddress(name) : 0),

    // An emulated board has no driver of its own with functions to offer, and no memory errors to report.
    clGetBoardExtensionFunctionAddressIntelFPGA: () => 0,
    clSetDeviceExceptionCallbackIntelFPGA(devices) {
      for (const device of devices) cl.clGetDeviceInfo(device, cl.CL_DEVICE_TYPE);
    },

    clGetProfileDataDeviceIntelFPGA(_, statusAddress) {
      const error = refusalOf(CALLS.clGetProfileInfoIntelFPGA);
      host.connection.storeInt(statusAddress, error.status);
      throw error;
    },

    clGetDeviceIDs(platform, type, room) {
      checkRoom(room);
      // Many hosts read the count without looking at the status.
      host.connection.storeInt(room.neededAddress, 0);
      storeHandles(host, findDevices(platform, type), room);
    },

    clCreateSubDevices: (device) => cl.clCreateSubDevices(device, []),

    clCreateContext: (properties, devices, notify) =>
      cl.clCreateContext(contextProperties(properties), devices, host.textCallback(notify)),

    clCreateContextFromType(address, type, notify) {
      const properties = contextProperties(address);
      // With no platform named, the runtime would turn to the default one of this process.
      const named = properties?.[properties.indexOf(cl.CL_CONTEXT_PLATFORM) + 1];
      const platform = properties?.includes(cl.CL_CONTEXT_PLATFORM) ? (named as CLPlatform) : own;
      return cl.clCreateContext(properties, findDevices(platform, type), host.textCallback(notify));
    },

    clCreateCommandQueueWithProperties(context, device, address) {
      const properties = new Map(propertiesAt(host, address));
      const flags = properties.get(CL_QUEUE_PROPERTIES) ?? 0;
      properties.delete(CL_QUEUE_PROPERTIES);
      if (properties.size > 0) throw new CLError('CL_INVALID_VALUE', 'only CL_QUEUE_PROPERTIES may be given');
      return cl.clCreateCommandQueue(context, device, flags);
    },
  } satisfies Partial<Handlers>;
}
