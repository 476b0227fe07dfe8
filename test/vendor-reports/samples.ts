/** Small reports in the vendor's formats. Their figures are made up. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const SOURCE = `#include "../inc/step.h"
kernel void sum(global const float *restrict x, global float *restrict y, int n) {
  float total = 1;
  for (int i = 0; i < n; i++) total += x[STEP * i];
  *y = total;
}
`;
export const HEADER = '#define STEP (SCALE) // "it\'s"; var loopsJSON = 1\n';

export const QUARTUS_SUMMARY = `ALUTs: 9000
Logic utilization: 40,000 / 427,200 ( 9 % )
DSP blocks: 1 / 1,518 ( < 1 % )
RAM blocks: 250 / 2,713 ( 9 % )
Actual clock freq: 233.329999
Kernel fmax: 234.1
`;

const at = (line: number) => [[{ filename: 'C:\\my work\\sum.cl', line }]];

function access(id: number, name: string, line: number, Type: string, Latency: string) {
  return { type: 'inst', id, name, debug: at(line), details: [{ type: 'table', Width: '32 bits', Type, Latency }] };
}

export function partsOf(ii = 7) {
  const loop = { name: 'sum.B2', data: ['Yes', `~${ii}`, 'II'], debug: at(4), details: [{ text: 'Data dependency' }] };
  const accesses = [
    access(4, 'Load', 4, 'Prefetching', '2'),
    access(5, 'Store', 5, 'Burst-coalesced', '2'),
    access(6, 'Load', 4, 'Pipelined', '4'),
  ];
  const load = { name: 'Load', details: [{ text: 'Load uses a Prefetching LSU' }] };
  const kernelArea = { name: 'sum', compute_units: 1, total_kernel_resources: [2000, 4000, 30, 1] };
  return {
    loops: { children: [{ name: 'Kernel: sum', details: [{ text: 'Single work-item execution' }], children: [loop] }] },
    mav: {
      nodes: [
        { type: 'kernel', name: 'sum', children: [{ type: 'bb', name: 'sum.B2', children: accesses }] },
        { type: 'memtype', name: 'Local Memory', children: [{ type: 'memsys', id: 9 }] },
      ],
      links: [{ from: 9, to: 6 }],
    },
    area: {
      total: [70000, 140000, 206, 1],
      children: [{ ...kernelArea, children: [{ debug: at(4), children: [load] }] }],
    },
    info: {
      rows: [
        { name: 'Target Family, Device, Board', data: ['Arria 10, 10AX115S2F45I1SG, a10_ref:a10gx'] },
        { name: 'AOC Version', data: ['17.1.1 Build 273'] },
        { name: 'Command', data: ['aoc -v -D SCALE=(1<<0) -time out.txt device/sum.cl -o bin/sum.aocx'] },
      ],
    },
  };
}

/** As from release 17.0 on: JSON inside single quotes, and sources with octal escapes. */
export function scriptOf(parts: object = partsOf()): string {
  const quoted = (value: unknown) => `'${JSON.stringify(value).replace(/['\\]/g, '\\$&')}'`;
  const files = [
    { path: 'C:\\my work\\sum.cl', content: SOURCE },
    { path: 'C:\\inc\\step.h', content: HEADER },
  ];
  const assignments = Object.entries(parts).map(([name, value]) => `var ${name}JSON=${quoted(value)};\n`);
  return `${assignments.join('')}var fileJSON=${JSON.stringify(files).replaceAll('\\n', '\\012')};\n`;
}

/** A 32-bit ELF file with these `.acl.` sections. */
export function imageOf(sections: Record<string, string>): Buffer {
  const names = ['', ...Object.keys(sections).map((name) => `.acl.${name}`)];
  const contents = [`${names.join('\0')}\0`, ...Object.values(sections)].map((text) => Buffer.from(text));
  const head = Buffer.alloc(52 + 40 * names.length);
  head.write('\x7fELF\x01\x01', 'latin1');
  head.writeUInt32LE(52, 32);
  head.writeUInt16LE(40, 46);
  head.writeUInt16LE(names.length, 48);
  let [nameAt, contentsAt] = [0, head.length];
  for (const [index, name] of names.entries()) {
    head.writeUInt32LE(nameAt, 52 + 40 * index);
    head.writeUInt32LE(contentsAt, 52 + 40 * index + 16);
    head.writeUInt32LE(contents[index].length, 52 + 40 * index + 20);
    nameAt += name.length + 1;
    contentsAt += contents[index].length;
  }
  return Buffer.concat([head, ...contents]);
}

/** As in release 16.1: a flat list of loops that names no kernel. */
export const OLD_SECTIONS = {
  version: '16.1.0.196',
  board: 'de5net_a7',
  compilation_env: 'INPUT_ARGS=--fp-relaxed -DSCALE=1 sum.cl\nBUILD_NUMBER=196\n',
  'file.0': '/home/user/sum.cl',
  'source.0': SOURCE,
  'file.1': '/home/inc/step.h',
  'source.1': HEADER,
  'loops.json': JSON.stringify({
    functions: [{ name: 'Block1', data: ['Yes', '9', 'II'], debug: [[{ filename: 'sum.cl', line: 4, level: 0 }]] }],
  }),
  'mav.json': JSON.stringify({
    nodes: [
      {
        type: 'kernel',
        name: 'sum',
        children: [
          {
            type: 'bb',
            name: 'Block1',
            children: [
              {
                type: 'inst',
                name: 'Store',
                line: '5',
                details: { Width: '64 bits', Type: 'Burst-non-aligned', Latency: '160' },
              },
            ],
          },
        ],
      },
    ],
  }),
  quartus_report: QUARTUS_SUMMARY,
};

/** A folder for one suite. `write` gives the path of a file that it has made there. */
export function scratchFolder() {
  const root = mkdtempSync(join(tmpdir(), 'fpgacl reports '));
  after(() => rmSync(root, { recursive: true }));
  const write = (path: string, contents: string | Buffer): string => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), contents);
    return join(root, path);
  };
  const project = (name: string, script = scriptOf(), summary = QUARTUS_SUMMARY): string => {
    write(`${name}/reports/lib/report_data.js`, script);
    return dirname(write(`${name}/acl_quartus_report.txt`, summary));
  };
  return { root, write, project };
}
