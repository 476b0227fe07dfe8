import assert from 'node:assert/strict';
import { compile } from '#src/compiler/compile.js';
import { instructionsOf, kernelNamed, programOf } from '../support/compile.js';

const SOURCE = `
#pragma OPENCL EXTENSION cl_intel_channels : enable
#define LANES 4
#define SIMD(n) num_simd_work_items(n)
#define PRAGMA(text) _Pragma(#text)
#define REPEAT(i, n, ii_value) PRAGMA(ii ii_value) for (int i = 0; i < (n); i++)
enum { DEEP = 16 };
typedef struct { char tag; float4 values; int banked[2] __attribute__((numbanks(2))); } Packet;
channel int single;
channel Packet grid[2][3] __attribute__((depth(DEEP / 2))), spare;
__attribute__((depth(3), io("eth0"))) channel float3 wire;

__attribute__((reqd_work_group_size(64, 1, 1), SIMD(LANES * 2))) __attribute((__num_compute_units__(sizeof(short))))
__attribute__((vec_type_hint(uint4), work_group_size_hint(8, 1, 1)))
kernel void attributes(global __attribute__((buffer_location("HBM"))) int *y, local int *__attribute__((local_mem_size(1 << 10))) scratch) {
  const int banks = 8;
  local int tile[64] __attribute__((numbanks(banks), bank_bits(2, 1, 0), merge("pair", "depth"), doublepump));
  int __attribute__((memory("MLAB"), bankwidth(4))) kept[2] = {1, 2};
  int __attribute__((register)) window[2] = {3, y[5]};
  tile[y[0]] = kept[0] + window[1];
  y[1] = tile[y[2]];
}

int depth(int memory) { return memory + 1; }
kernel void words(global int *task, int merge) { int channel = depth(merge), autorun = 2, io = 3; *task = channel * autorun + io; }

kernel void pragmas(global int *a, global int *b, int n) {
  #pragma ivdep array(a) safelen(LANES)
  #pragma loop_coalesce 2
  #pragma max_concurrency DEEP
  for (int i = 0; i < n; i++) {
    if (b[i]) REPEAT(j, n, LANES + 1) a[j] += i;
    else b[i] = 1;
  }
  #pragma disable_loop_pipelining
  #pragma unroll 1
  while (a[n]) n++;
  _Pragma("ivdep") do { b[n] = 0; } while (--n);
  __attribute__((opencl_unroll_hint(2))) for (int i = 0; i < 8; i++) __pipelined_store(a + i, __prefetching_load(b + i));
}

__attribute__((max_global_work_dim(0), autorun, num_compute_units(2, 2)))
kernel void relay() {
  int row = get_compute_id(0), column = get_compute_id(1);
  bool valid;
  Packet packet = read_channel_nb_altera(grid[row][column], &valid);
  if (valid) write_channel_altera(grid[row][column + 1], packet);
  if (row == 1 && column == 1) write_channel_intel(single, 1);
}
kernel void feed(global int *y) {
  *y = write_channel_nb_intel(wire, (float3)(1, 2, 3));
  mem_fence(CLK_CHANNEL_MEM_FENCE);
  if (y[1]) write_channel_intel(grid[0][0], (Packet){1, 2.0f});
  else write_channel_intel(grid[1][0], (Packet){1, 2.0f});
}`;

describe("the vendor's dialect", () => {
  const kernel = (name: string) => kernelNamed(programOf(SOURCE), name);
  const variable = (name: string) => programOf(SOURCE).variables.find((candidate) => candidate.name === name);

  it('builds without a warning', () => assert.doesNotMatch(compile({ source: SOURCE }).log, /warning/));

  it('evaluates kernel and argument attributes', () => {
    const { attributes, parameters } = kernel('attributes');
    assert.deepEqual(Object.fromEntries(attributes), {
      reqd_work_group_size: [64, 1, 1],
      work_group_size_hint: [8, 1, 1],
      vec_type_hint: ['uint4'],
      num_simd_work_items: [8],
      num_compute_units: [2],
    });
    assert.deepEqual(
      parameters.map((parameter) => [...parameter.attributes]),
      [[['buffer_location', ['HBM']]], [['local_mem_size', [1024]]]],
    );
  });

  it('keeps memory attributes, and puts only a register array into registers', () => {
    const expected = { numbanks: [8], bank_bits: [2, 1, 0], merge: ['pair', 'depth'], doublepump: [] };
    assert.deepEqual(Object.fromEntries(variable('tile')?.attributes ?? []), expected);
    const privates = instructionsOf(kernel('attributes'), 'alloca').map(({ name, attributes }) => [
      name,
      Object.fromEntries(attributes),
    ]);
    assert.deepEqual(privates, [['kept', { memory: ['MLAB'], bankwidth: [4] }]]);
  });

  it('leaves its words usable as identifiers', () => {
    assert.deepEqual(
      kernel('words').parameters.map(({ name }) => name),
      ['task', 'merge'],
    );
    const typed =
      'typedef int channel; channel next(channel c) { return c + 1; } kernel void k(global channel *c) { *c = next(*c); }';
    assert.deepEqual(programOf(typed).variables, []);
  });

  it('gives each loop its own pragmas', () => {
    const loops = kernel('pragmas').blocks.flatMap((block) => block.loop ?? []);
    assert.deepEqual(
      Object.fromEntries(loops.map(({ location, pragmas }) => [location?.line, Object.fromEntries(pragmas)])),
      {
        31: { ivdep: ['a', 4], loop_coalesce: [2], max_concurrency: [16] },
        32: { ii: [5] },
        37: { disable_loop_pipelining: [], unroll: [1] },
        38: { ivdep: [] },
        39: { unroll: [2] },
      },
    );
  });

  it('declares channels', () => {
    assert.deepEqual(variable('single')?.channel, { dimensions: [], itemBytes: 4, depth: 0 });
    assert.deepEqual(variable('grid')?.channel, { dimensions: [2, 3], itemBytes: 48, depth: 8 });
    assert.deepEqual(variable('spare')?.channel, { dimensions: [], itemBytes: 48, depth: 0 });
    assert.deepEqual(variable('wire')?.channel, { dimensions: [], itemBytes: 16, depth: 3 });
  });

  it('takes channel calls that come out of macros or span lines', () => {
    const program = programOf(`
      #pragma OPENCL EXTENSION cl_intel_channels : enable
      #define TAKE read_channel_intel
      #define PASS_ON(from, to) write_channel_intel(to, __fpga_reg(read_channel_intel(from)) + TAKE(from))
      channel int in, out;
      kernel void relay() {
        PASS_ON(in, out);
        write_channel_intel(out,


                            TAKE(in));
      }`);
    const calls = instructionsOf(kernelNamed(program, 'relay'), 'channel');
    assert.deepEqual(
      calls.map(({ direction }) => direction),
      ['read', 'read', 'write', 'read', 'write'],
    );
  });

  it('keeps each channel call apart, in either spelling', () => {
    const calls = (name: string) =>
      instructionsOf(kernel(name), 'channel').map((call) => `${call.direction} ${call.blocking}`);
    assert.deepEqual(calls('relay'), ['read false', 'write true', 'write true']);
    assert.deepEqual(calls('feed'), ['write false', 'write true', 'write true']);
    assert.deepEqual(kernel('relay').attributes.get('num_compute_units'), [2, 2]);
  });

  it("takes a call that a copy's id makes dead in a way that only an optimiser can see", () => {
    const source = `channel int c[2], d[2];
      __attribute__((autorun, max_global_work_dim(0), num_compute_units(3))) kernel void k() {
        int rest = 2 - get_compute_id(0);
        for (int t = 0; t < 100; t++) if (t < rest) write_channel_intel(c[get_compute_id(0)], t);
      }
      __attribute__((autorun, max_global_work_dim(0), num_compute_units(3))) kernel void passes() {
        int id = get_compute_id(0);
        for (int t = 0; t < 3 - id; t++) if (t) write_channel_intel(d[id], t);
      }`;
    assert.equal(compile({ source }).log, '');
  });

  const reader = 'kernel void r(global int *y) { *y = read_channel_intel(c); }';
  const copies = '__attribute__((autorun, max_global_work_dim(0), num_compute_units(3))) kernel void k()';
  for (const [what, source, message] of [
    [
      'two readers',
      `channel int c;\n${reader}\n${reader.replace(' r(', ' s(')}`,
      /^source.cl:3:37: error: channel 'c' can have only one reader, but kernel 'r' and kernel 's'[\s\S]*source.cl:2:37: note/,
    ],
    [
      'two copies that write one channel',
      `channel int c[2];\n${copies} { write_channel_intel(c[get_compute_id(0) / 2], 1); }`,
      /:2:\d+: error: channel 'c\[0\]' can have only one writer.*copy 0, 0, 0.*copy 1, 0, 0/,
    ],
    [
      'a copy past the end of an array',
      `channel int c[2];\n${copies} { write_channel_intel(c[get_compute_id(0)], 1); }`,
      /copy 2, 0, 0\) uses a channel outside 'c\[2\]'/,
    ],
    [
      'SIMD with channels',
      `channel int c;\n__attribute__((num_simd_work_items(2), reqd_work_group_size(2, 1, 1)))\n${reader}`,
      /:3:37: error: kernel 'r' uses channels/,
    ],
    [
      'autorun with arguments',
      '__attribute__((autorun)) kernel void k(int n) {}',
      /:1:1: error: autorun kernel 'k' cannot have arguments/,
    ],
    ['a constant as a channel', `constant int c = 1;\n${reader}`, /:2:37: error: 'c' is not a channel/],
    [
      'a channel as a value',
      'channel int c;\nkernel void k(global int *y) { *y = c; }',
      /:2:\d+: error: channel 'c' can be used only in a channel call/,
    ],
    [
      'OpenCL 2.0, in those words',
      'kernel void k(global int *y) { *y = work_group_reduce_add(1); atomic_int a; }',
      /'work_group_reduce_add' is not supported: .*work-group functions[\s\S]*'atomic_int' is not supported/,
    ],
    [
      'a pragma with a variable',
      'kernel void k(int n) {\n#pragma unroll n\nwhile (n) n--; }',
      /:2:\d+: error: expression is not an integer constant/,
    ],
  ] as const) {
    it(`refuses ${what}`, () => assert.throws(() => compile({ source }), { name: 'CompileError', message }));
  }
});
