import type { Argument } from '../../exec/launch.js';
import type { KernelDefinition } from '../binary/definition.js';
import type { BufferAccess } from '../observer.js';
import { linearRectangle } from '../rectangle.js';
import type { Buffer } from './buffer.js';
import type { Context } from './context.js';
import { RuntimeObject } from './object.js';
import type { Program } from './program.js';

export type ArgumentValue =
  | { kind: 'buffer'; buffer: Buffer | undefined }
  | { kind: 'local'; size: number }
  /** `scalar` is the number that the host gave, or the first one of an array. */
  | { kind: 'value'; bytes: Uint8Array; scalar: number };

export interface Access extends BufferAccess {
  readonly buffer: Buffer;
}

/** A kernel's arguments as they stood at an enqueue. Launches share it until one of them is set again. */
export class BoundArguments {
  readonly accesses: Access[] = [];
  private forExecution: Argument[] | undefined;

  constructor(
    readonly definition: KernelDefinition,
    readonly values: readonly ArgumentValue[],
  ) {
    for (const [argument, value] of values.entries()) {
      if (value.kind !== 'buffer' || !value.buffer) continue;
      const { buffer } = value;
      const { readOnly } = buffer.settings;
      const { reads, writes } = definition.parameters?.[argument].use ?? { reads: readOnly, writes: !readOnly };
      this.accesses.push({ buffer, rectangle: linearRectangle(0, buffer.size), reads, writes, argument });
    }
  }

  get arguments(): Argument[] {
    this.forExecution ??= this.values.map((value) => {
      if (value.kind !== 'buffer') return value;
      const { buffer } = value;
      return { kind: 'buffer', storage: buffer?.storage, offset: buffer?.origin ?? 0, size: buffer?.size ?? 0 };
    });
    return this.forExecution;
  }
}

export class Kernel extends RuntimeObject<'kernel'> {
  readonly context: Context;
  readonly name: string;
  readonly values: (ArgumentValue | undefined)[];
  private bound: BoundArguments | undefined;

  /** `definition` is that of the first device that the program is built for. */
  constructor(
    readonly program: Program,
    readonly definition: KernelDefinition,
  ) {
    super('kernel', program.core);
    this.context = program.context;
    this.name = definition.name;
    this.values = Array.from({ length: definition.parameters?.length ?? 0 });
    program.retainInternal();
    program.kernelCount++;
    this.core.observer.objectCreated?.(this);
  }

  setArgument(index: number, value: ArgumentValue): void {
    this.values[index] = value;
    this.bound = undefined;
  }

  /** Gives undefined while an argument is not set. */
  bind(definition: KernelDefinition): BoundArguments | undefined {
    if (this.bound?.definition === definition) return this.bound;
    const values = this.values.filter((value) => value !== undefined);
    this.bound = values.length === this.values.length ? new BoundArguments(definition, values) : undefined;
    return this.bound;
  }

  override toString(): string {
    return `kernel ${this.name}`;
  }

  protected override destroy(): void {
    this.program.kernelCount--;
    this.program.releaseInternal();
  }
}
