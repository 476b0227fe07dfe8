import type { Core } from '../core.js';
import type { Handle, HandleKind } from '../handles.js';
import { CLHandle } from './handle.js';

/** An object with OpenCL's two lifetimes: the host's references, and the holds of other objects and of commands. */
export abstract class RuntimeObject<Kind extends HandleKind = HandleKind> implements Handle<Kind> {
  readonly id: number;
  references = 1;
  private holds = 0;
  private lent = false;
  private hostHandle: CLHandle<Kind> | undefined;

  constructor(
    readonly kind: Kind,
    readonly core: Core,
  ) {
    this.id = ++core.lastId;
  }

  /** What the host gets in place of this object. */
  get handle(): Handle<Kind> {
    this.hostHandle ??= new CLHandle(this);
    return this.hostHandle;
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
}

/** The object behind a handle. Code of the runtime's own may pass the object itself. */
export function objectOf(value: unknown): RuntimeObject | undefined {
  return value instanceof RuntimeObject ? value : CLHandle.objectOf(value);
}

/** The value with a handle in place of each object, as all that goes to the host must be. */
export function forHost<Value>(value: Value): Value {
  if (value instanceof RuntimeObject) return value.handle as Value;
  return Array.isArray(value) ? (value.map(forHost) as Value) : value;
}
