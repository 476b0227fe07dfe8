import { accessSize, sizeOf } from '../../compiler/ir/layout.js';
import type { Constant, Program, Variable } from '../../compiler/ir/types.js';
import { variableSlot } from '../../compiler/lower/allocations.js';
import { membersOf } from '../../compiler/lower/fields.js';
import { SLOT_SHIFT } from '../../compiler/lower/workspace-layout.js';
import { Storage } from './storage.js';

/** A program's `__constant` tables and strings, placed in the emulator's memory. */
export class Tables {
  private readonly stored = new Map<Variable, Storage>();

  constructor(private readonly program: Program) {}

  addressOf(variable: Variable): number {
    let storage = this.stored.get(variable);
    if (!storage) {
      storage = new Storage(sizeOf(variable.type));
      this.stored.set(variable, storage);
      if (variable.contents) storage.bytes.set(variable.contents);
      else if (variable.initializer) this.write(storage.bytes, 0, variable.initializer);
    }
    return storage.address;
  }

  dispose(): void {
    for (const storage of this.stored.values()) storage.free();
    this.stored.clear();
  }

  private write(bytes: Uint8Array, offset: number, constant: Constant): void {
    if (constant.kind === 'zero') return;
    if (constant.kind === 'aggregate') {
      const members = membersOf(constant.type) ?? [];
      for (const [index, element] of constant.elements.entries())
        this.write(bytes, offset + members[index].offset, element);
      return;
    }
    const bits = this.bitsOf(constant);
    for (let index = 0; index < accessSize(constant.type); index++) {
      bytes[offset + index] = Number((bits >> BigInt(index * 8)) & 0xffn);
    }
  }

  private bitsOf(constant: Constant & { kind: 'int' | 'float' | 'variable' }): bigint {
    if (constant.kind === 'int') return constant.value;
    if (constant.kind === 'float') return constant.bits;
    return (BigInt(variableSlot(this.program, constant.variable)) << SLOT_SHIFT) + BigInt(constant.offset);
  }
}
