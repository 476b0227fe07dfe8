/** Measures the public surface of a built package, so that an earlier release and this tree are measured alike. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const STORED = fileURLToPath(new URL('0.1.0', import.meta.url));

function run(root, words) {
  const env = { ...process.env, FPGACL_BOARD: '', FPGACL_DRIVER: '' };
  const options = { cwd: STORED, env, encoding: 'utf8', stdio: 'pipe' } as const;
  return execFileSync(process.execPath, [join(root, 'bin/fpgacl.js'), ...words], options);
}

/** Such as `kernels[].loops[].ii: number`. The keys of `sources` are data. */
function keysOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, `${path}[]`));
  if (value === null || value === undefined) return [];
  if (typeof value !== 'object' || path.endsWith('sources')) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, member]) => keysOf(member, path ? `${path}.${key}` : key));
}

const distinct = (names) => [...new Set(names)].sort();

export function flagsOf(root, command) {
  return distinct(run(root, [command, '--help']).match(/(?<=^ {2}|, )--?[a-z][\w-]*/gim));
}

export function jsonKeysOf(root, commandLine) {
  const folder = mkdtempSync(join(tmpdir(), 'fpgacl-surface-'));
  try {
    const words = commandLine.split(' ').map((word) => (word === 'OUT' ? join(folder, 'out.aocx') : word));
    return distinct(keysOf(JSON.parse(run(root, [...words, '--json']))));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The exports, and the members of what a host gets from them. */
export async function libraryOf(root) {
  const library = await import(pathToFileURL(join(root, 'dist/src/index.js')).href);
  const { default: cl, createRuntime } = library;
  const runtime = createRuntime({ env: {}, onWarning() {} });
  const [device] = cl.clGetDeviceIDs(runtime.platform, cl.CL_DEVICE_TYPE_ALL);
  const context = cl.clCreateContext(null, [device]);
  const queue = cl.clCreateCommandQueue(context, device, 0);
  const program = cl.clCreateProgramWithBinary(context, [device], [readFileSync(join(STORED, 'kernels.aocx'))]);
  const kernel = cl.clCreateKernel(program, 'reverse');
  cl.clSetKernelArg(kernel, 0, cl.clCreateBuffer(context, cl.CL_MEM_READ_WRITE, 64, null));
  const event = cl.clEnqueueNDRangeKernel(queue, kernel, 1, null, [16], [4]);
  cl.clFinish(queue);
  const surface = {
    exports: Object.keys(library),
    cl: Object.keys(cl).filter((name) => name.startsWith('cl')),
    runtime: Object.keys(runtime),
    clock: Object.keys(runtime.clock),
    explanation: distinct(keysOf(runtime.explain(event))),
    findings: distinct(keysOf(runtime.findings)),
  };
  runtime.dispose();
  return surface;
}
