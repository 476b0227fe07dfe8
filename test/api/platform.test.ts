import assert from 'node:assert/strict';
import * as named from 'fpgacl';
import cl, { createRuntime, defaultRuntime } from 'fpgacl';
import sinon from 'sinon';
import { listBoards } from '#src/boards/catalog.js';
import { assertFails, DRIVERS, OUT_OF_ORDER, openHost } from '../support/host.js';

describe('platforms and devices', () => {
  afterEach(() => sinon.restore());

  it('exports every call and constant by name too, and lets sinon spy on cl', () => {
    assert.deepEqual({ ...named, ...cl }, { ...named });
    const spy = sinon.spy(cl, 'clCreateContext');
    openHost();
    assert.equal(spy.callCount, 1);
  });

  for (const driver of DRIVERS) {
    it(`reports one compute unit on every FPGA and 15 on the K40m (${driver})`, () => {
      const boards = listBoards();
      const { devices } = openHost({ driver, boards: boards.map(({ name }) => name) });
      assert.deepEqual(
        devices.map((device) => cl.clGetDeviceInfo(device, cl.CL_DEVICE_MAX_COMPUTE_UNITS)),
        boards.map(({ name }) => (name === 'tesla_k40m' ? 15 : 1)),
      );
    });
  }

  it('still reports one compute unit with a replicated kernel loaded, and lists its kernels as built-in', () => {
    const host = openHost();
    host.build();
    assert.equal(cl.clGetDeviceInfo(host.device, cl.CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    assert.match(cl.clGetDeviceInfo(host.device, cl.CL_DEVICE_BUILT_IN_KERNELS), /increment;once/);
  });

  it("gives the vendor's constants, and halves an SoC's memory", () => {
    const { device } = openHost({ boards: ['de10_standard_sharedonly'] });
    const answer = (name) => cl.clGetDeviceInfo(device, cl[`CL_DEVICE_${name}`]);
    assert.equal(answer('MAX_WORK_GROUP_SIZE'), 2147483647);
    assert.deepEqual(answer('MAX_WORK_ITEM_SIZES'), [2147483647, 2147483647, 2147483647]);
    assert.equal(answer('MAX_CLOCK_FREQUENCY'), 1000);
    assert.equal(answer('COMPILER_AVAILABLE'), false);
    assert.equal(answer('OPENCL_C_VERSION'), 'OpenCL C 1.0 ');
    assert.equal(answer('GLOBAL_MEM_SIZE'), 2 ** 29);
    assert.equal(answer('MAX_MEM_ALLOC_SIZE'), 2 ** 27);
  });

  it('answers every device query of OpenCL 1.2 under each driver', () => {
    for (const options of [{}, { driver: 'standard' }, { boards: ['tesla_k40m'] }]) {
      const { device } = openHost(options);
      for (let param = cl.CL_DEVICE_TYPE; param <= cl.CL_DEVICE_PRINTF_BUFFER_SIZE; param++)
        assert.equal(cl.clGetDeviceInfoRaw(device, param, 1024, new Uint8Array(1024)), cl.CL_SUCCESS, `${param}`);
    }
  });

  it('takes the name that the host searches for', () => {
    const nameOf = (options) => cl.clGetPlatformInfo(openHost(options).runtime.platform, cl.CL_PLATFORM_NAME);
    assert.equal(nameOf({}), 'Intel(R) FPGA SDK for OpenCL(TM)');
    assert.equal(nameOf({ platform: 'altera' }), 'Altera SDK for OpenCL');
    assert.match(nameOf({ platform: 'emulator', driver: 'standard' }), /Emulation Platform/);
    assert.equal(nameOf({ boards: ['tesla_k40m'] }), 'NVIDIA CUDA');
  });

  it('has no out-of-order queues in the Altera era, or when the variable turns them off', () => {
    for (const options of [{ platform: 'altera' }, { env: { CL_CONTEXT_DISABLE_OOO_QUEUES_INTELFPGA: '1' } }])
      assertFails(() => openHost(options).newQueue(OUT_OF_ORDER), 'CL_INVALID_QUEUE_PROPERTIES');
  });

  it('takes a mask of device types only under the standard driver', () => {
    const mask = cl.CL_DEVICE_TYPE_GPU | cl.CL_DEVICE_TYPE_ACCELERATOR;
    const { platform } = openHost().runtime;
    assertFails(() => cl.clGetDeviceIDs(platform, mask), 'CL_INVALID_DEVICE_TYPE');
    assert.equal(cl.clGetDeviceIDs(platform, BigInt(cl.CL_DEVICE_TYPE_ALL)).length, 1);
    assertFails(() => cl.clGetDeviceIDs(platform, cl.CL_DEVICE_TYPE_GPU), 'CL_DEVICE_NOT_FOUND', /is an accelerator/);
    assert.equal(cl.clGetDeviceIDs(openHost({ driver: 'standard' }).runtime.platform, mask).length, 1);
  });

  it('leaves the array and the size untouched when a Raw query has too little room', () => {
    const { device } = openHost();
    const sizes = BigUint64Array.of(0n, 17n, 52n);
    const size = { value: -1 };
    assert.equal(cl.clGetDeviceInfoRaw(device, cl.CL_DEVICE_MAX_WORK_ITEM_SIZES, 8, sizes, size), cl.CL_INVALID_VALUE);
    assert.deepEqual([...sizes, size.value], [0n, 17n, 52n, -1]);
    assert.equal(cl.clGetDeviceInfoRaw(device, cl.CL_DEVICE_MAX_WORK_ITEM_SIZES, 24, sizes, size), cl.CL_SUCCESS);
    assert.deepEqual([...sizes, size.value], [2147483647n, 2147483647n, 2147483647n, 24]);
  });

  it("refuses a Raw query with nowhere to answer only under the vendor's driver", () => {
    const statuses = DRIVERS.map((driver) =>
      cl.clGetDeviceInfoRaw(openHost({ driver }).device, cl.CL_DEVICE_NAME, 0, null),
    );
    assert.deepEqual(statuses, [cl.CL_INVALID_VALUE, cl.CL_SUCCESS]);
  });

  it('sets up the default runtime from the environment', () => {
    const env = { FPGACL_BOARD: 'de5net_a7', FPGACL_DRIVER: 'standard', CL_CONTEXT_EMULATOR_DEVICE_ALTERA: '2' };
    defaultRuntime().dispose();
    sinon.stub(process, 'env').value(env);
    const [platform] = cl.clGetPlatformIDs();
    const names = cl
      .clGetDeviceIDs(platform, cl.CL_DEVICE_TYPE_ALL)
      .map((d) => cl.clGetDeviceInfo(d, cl.CL_DEVICE_NAME));
    assert.deepEqual(
      names.map((name) => name.split(' ')[0]),
      ['de5net_a7', 'de5net_a7'],
    );
    assert.equal(cl.clGetPlatformInfo(platform, cl.CL_PLATFORM_PROFILE), 'FULL_PROFILE');
    defaultRuntime().dispose();
    env.FPGACL_DRIVER = 'intel';
    assert.throws(() => cl.clGetPlatformIDs(), /FPGACL_DRIVER must be one of vendor, standard/);
  });

  it('names a bad option', () => {
    assert.throws(() => createRuntime({ board: 'pac_a10' }), /no option board\. The options there are boards/);
    assert.throws(() => createRuntime({ boards: [] }), /length of boards/);
    assert.throws(() => createRuntime({ clock: { resolution: 0 } }), /clock\.resolution must be a whole number/);
    assert.throws(() => createRuntime({ faults: [{ kernel: 'k' }] }), /faults\[0\] does nothing/);
    assert.throws(() => createRuntime({ faults: [{ call: 'clFinnish', error: 'CL_INVALID_VALUE' }] }), /clFinnish/);
  });
});
