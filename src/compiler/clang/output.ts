/**
 * LLVM makes a system call for each token that it prints here, and the package's WASI layer takes microseconds over
 * each: most of the time of a large build. So the worker answers the calls on standard output itself.
 */
const MAX_OUTPUT_MIB = 64;
const STDOUT = 1;

type FdWrite = (fd: number, vectors: number, count: number, written: number) => number;

export class Output {
  private buffer = new Uint8Array(2 ** 16);
  private length = 0;

  get bytes(): Uint8Array {
    return this.buffer.slice(0, this.length);
  }

  readonly write = (bytes: Uint8Array | null, from = 0, count = bytes?.length ?? 0): void => {
    if (!bytes) return;
    const { length } = this;
    this.length += count;
    if (this.length > MAX_OUTPUT_MIB * 2 ** 20)
      throw new RangeError(`its output passed the limit of ${MAX_OUTPUT_MIB} MiB`);
    if (this.length > this.buffer.length) {
      const larger = new Uint8Array(2 * this.length);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    // For a few bytes, this is quicker than making a view to copy from.
    for (let index = 0; index < count; index++) this.buffer[length + index] = bytes[from + index];
  };
}

const { instantiate } = WebAssembly;

/** For the tools that this thread starts from now on. */
export function sendStdoutTo(output: Output): void {
  const withOwnWrites = async (module: WebAssembly.Module, imports: WebAssembly.Imports = {}) => {
    const wasi = imports.wasi_snapshot_preview1;
    if (!wasi) return instantiate(module, imports);
    let bytes = new Uint8Array();
    let words = new Uint32Array();
    const fdWrite: FdWrite = (fd, vectors, count, written) => {
      if (fd !== STDOUT) return (wasi.fd_write as FdWrite)(fd, vectors, count, written);
      // Growing the memory empties its old views.
      if (bytes.length === 0) {
        const { buffer } = instance.exports.memory as WebAssembly.Memory;
        [bytes, words] = [new Uint8Array(buffer), new Uint32Array(buffer)];
      }
      let total = 0;
      for (let at = vectors >>> 2; at < (vectors >>> 2) + 2 * count; at += 2) {
        output.write(bytes, words[at], words[at + 1]);
        total += words[at + 1];
      }
      words[written >>> 2] = total;
      return 0;
    };
    const instance = await instantiate(module, { ...imports, wasi_snapshot_preview1: { ...wasi, fd_write: fdWrite } });
    return instance;
  };
  Object.assign(WebAssembly, { instantiate: withOwnWrites });
}
