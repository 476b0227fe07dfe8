import { workerData } from 'node:worker_threads';
import type { OutputStream, Tree } from '@yowasp/clang';
import type { Job, Reply, WorkerSetup } from './protocol.js';

const MAX_OUTPUT_MIB = 64;

const { port, replied } = workerData as WorkerSetup;

function fileTree(files: Job['files']): Tree {
  const root: Tree = Object.create(null);
  for (const [path, content] of Object.entries(files)) {
    const names = path.split('/');
    let folder = root;
    for (const name of names.slice(0, -1)) {
      folder[name] ??= Object.create(null);
      folder = folder[name] as Tree;
    }
    folder[names[names.length - 1]] = content;
  }
  return root;
}

/** LLVM writes each token on its own here, so a chunk for each write would be millions of objects. */
class Output {
  private buffer = new Uint8Array(2 ** 16);
  private length = 0;

  get bytes(): Uint8Array {
    return this.buffer.slice(0, this.length);
  }

  readonly write: OutputStream = (bytes) => {
    if (!bytes) return;
    const end = this.length + bytes.length;
    if (end > MAX_OUTPUT_MIB * 2 ** 20) throw new RangeError(`its output passed the limit of ${MAX_OUTPUT_MIB} MiB`);
    if (end > this.buffer.length) {
      const larger = new Uint8Array(2 * end);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    this.buffer.set(bytes, this.length);
    this.length = end;
  };
}

async function run(job: Job): Promise<Reply> {
  // Imported here so that a broken installation becomes a reply. Nobody could hear of an error at start-up.
  const { Exit, runLLVM } = await import('@yowasp/clang');
  const [stdout, stderr] = [new Output(), new Output()];
  const options = { stdout: stdout.write, stderr: stderr.write, decodeASCII: false, fetchProgress() {} };
  let files: Tree | undefined;
  try {
    files = await runLLVM(job.command, fileTree(job.files), options);
  } catch (error) {
    if (!(error instanceof Exit))
      return { crash: Buffer.from(stderr.bytes).toString().trim().slice(-500) || String(error) };
  }
  const written = job.outputFile && files?.[job.outputFile];
  return {
    succeeded: files !== undefined,
    stdout: stdout.bytes,
    stderr: stderr.bytes,
    outputFile: written instanceof Uint8Array ? written : new Uint8Array(),
  };
}

port.on('message', async (job: Job) => {
  const reply: Reply = await run(job).catch((error) => ({ crash: String(error) }));
  port.postMessage(reply);
  Atomics.store(replied, 0, 1);
  Atomics.notify(replied, 0);
});
