import type { Core } from '../core.js';
import type { Handle, HandleKind } from '../handles.js';

/** An object with OpenCL's two lifetimes: the host's references, and the holds of other objects and of commands. */
export abstract class RuntimeObject<Kind extends HandleKind = HandleKind> implements Handle<Kind> {
  readonly id: number;
  references = 1;
  private holds = 0;
  private lent = false;

  constructor(
    readonly kind: Kind,
    readonly core: Core,
  ) {
    this.id = ++core.lastId;
  }

  get alive(): boolean {
    return this.references + this.holds > 0;
  }

  /** A released handle is invalid, unless a query has since given it out and something still holds the object. */
  get usable(): boolean {
    return this.references > 0 || (this.lent && this.holds > 0);
  }

  lend(): this {
    this.lent = true;
    return this;
  }

  release(): void {
    if (--this.references > 0) return;
    this.lent = false;
    this.core.observer.objectReleased?.(this);
    if (this.holds === 0) this.destroy();
  }

  retainInternal(): void {
    this.holds++;
  }

  releaseInternal(): void {
    if (--this.holds + this.references === 0) this.destroy();
  }

  protected destroy(): void {}

  toString(): string {
    return `${this.kind} ${this.id}`;
  }

  /** Logs and failed assertions would otherwise print the whole runtime. */
  toJSON(): Handle<Kind> {
    return { kind: this.kind, id: this.id };
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `<${this}>`;
  }
}
