import { createRequire } from 'node:module';
import type { ZodType } from 'zod';
import { type Board, FPGA_FAMILIES } from './board.js';

/** Limits are far beyond any real board, and keep the model's sums finite and its loops short. */
export function boardSchema(): ZodType<Board> {
  // zod is slow to load, and only board files need it.
  const { z } = createRequire(import.meta.url)('zod') as typeof import('zod');
  const count = (most: number, least = 1) => z.int().min(least).max(most);
  const bytes = (most: number) => count(most).refine(isPowerOfTwo, 'expected a power of two');
  const text = z.string().max(1000);
  const ns = z.number().min(0).max(1e12);
  const share = z.number().min(0.001).max(1);
  const mhz = z.number().min(1).max(1e5);
  const rate = z.number().min(1e-6).max(1e6);
  const used = count(1e9, 0);

  const resources = z.strictObject({ alms: count(1e9), registers: count(1e9), ramBlocks: count(1e9), dsps: used });
  const transfer = z.strictObject({
    fixedNs: ns,
    bytesPerNs: rate,
    ramp: z.strictObject({ bytes: count(2 ** 40, 0), bytesPerNs: rate }).optional(),
    unalignedBytesPerNs: rate,
  });
  const common = {
    name: z.string().regex(/^\w{1,100}$/, 'expected only letters, digits and underscores'),
    title: text,
    chip: text,
    deviceName: text,
    vendor: text,
    sdkVersion: text,
    memory: z
      .strictObject({
        bytes: count(2 ** 44, 2 ** 20),
        banks: count(64),
        locations: z.array(text).max(64).optional(),
        wordBytes: bytes(1024),
        clockMhz: mhz,
        burstWords: count(1024),
        interleaveBytes: bytes(2 ** 30),
        blockingInterconnect: z.boolean(),
        latencyCycles: count(1e5),
        sharedWithHost: z.boolean(),
        readEfficiency: share,
        writeEfficiency: share,
        rowBytes: bytes(2 ** 20),
        openRows: count(1024),
        rowMissNs: ns,
        turnaroundNs: ns,
      })
      .refine(
        ({ banks, locations }) => !locations || (new Set(locations).size === banks && locations.length === banks),
        {
          path: ['locations'],
          message: 'expected a name of its own for each bank',
        },
      ),
    link: z.strictObject({
      description: text,
      alignmentBytes: bytes(4096),
      fullDuplex: z.boolean(),
      write: transfer,
      read: transfer,
    }),
    driver: z.strictObject({ callNs: count(1e9), submitNs: ns, launchNs: ns, reprogramNs: ns }),
    sources: z.record(z.string(), text),
  };

  const fpga = z
    .strictObject({
      ...common,
      kind: z.literal('fpga'),
      family: z.enum(FPGA_FAMILIES),
      resources,
      staticResources: z.strictObject({ alms: used, registers: used, ramBlocks: used, dsps: used }),
      ramBlockBits: count(1e7, 512),
      groupQueueDepth: count(1024),
    })
    .refine((board) => resources.keyof().options.every((key) => board.staticResources[key] <= board.resources[key]), {
      path: ['staticResources'],
      message: "the board's own logic takes more than the chip has",
    });
  const gpu = z.strictObject({
    ...common,
    kind: z.literal('gpu'),
    computeUnits: count(1024),
    clockMhz: mhz,
    warpSize: count(1024),
    floatLanes: count(1e5),
    doubleLanes: count(1e5),
    specialLanes: count(1e5),
    issueEfficiency: share,
    arithmeticLatencyCycles: count(1000),
    maxGroupsPerUnit: count(1024),
    maxItemsPerUnit: count(1e6),
    maxWorkGroupSize: count(1e6),
    maxWorkItemSizes: z.tuple([count(1e6), count(1e6), count(1e6)]),
    localMemoryBytes: count(2 ** 30),
    cacheBytes: count(2 ** 36, 0),
  });
  return z.discriminatedUnion('kind', [fpga, gpu]);
}

function isPowerOfTwo(value: number): boolean {
  return (value & (value - 1)) === 0;
}
