import type { CLDevice, CLPlatform } from '../../runtime/handles.js';
import type { Platform } from '../../runtime/objects/platform.js';
import { checked } from '../arguments.js';
import * as c from '../constants.js';
import { platformOrDefault } from '../device-types.js';
import { driverOf } from '../drivers/drivers.js';
import type { Identity } from '../drivers/identity.js';
import { VENDOR_DEVICE, VENDOR_DEVICE_EXTRAS } from '../drivers/vendor-device.js';
import type { Nullable } from '../types.js';
import { answersAbout, type Query } from './answer.js';
import { infoCalls } from './info-call.js';

function identity(field: keyof Identity): Query<Platform, string> {
  return answersAbout<Platform>().text(({ core }) => driverOf(core).identity(core)[field]);
}

export const { typed: clGetPlatformInfo, raw: clGetPlatformInfoRaw } = infoCalls('clGetPlatformInfo', {
  subject: (platform: Nullable<CLPlatform>) => platformOrDefault(platform),
  queries: {
    [c.CL_PLATFORM_PROFILE]: identity('profile'),
    [c.CL_PLATFORM_VERSION]: identity('version'),
    [c.CL_PLATFORM_NAME]: identity('name'),
    [c.CL_PLATFORM_VENDOR]: identity('vendor'),
    [c.CL_PLATFORM_EXTENSIONS]: identity('extensions'),
    [c.CL_PLATFORM_ICD_SUFFIX_KHR]: identity('icdSuffix'),
  },
});

export const { typed: clGetDeviceInfo, raw: clGetDeviceInfoRaw } = infoCalls('clGetDeviceInfo', {
  subject: (device: CLDevice) => checked('device', device),
  queries: { ...VENDOR_DEVICE, ...VENDOR_DEVICE_EXTRAS },
  queriesOf: (device) => driverOf(device).deviceQueries,
});
