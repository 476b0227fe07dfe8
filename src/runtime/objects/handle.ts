import type { Handle, HandleKind } from '../handles.js';
import type { RuntimeObject } from './object.js';

/**
 * What a host holds in place of an object. Test runners print and compare values by walking their properties, and no
 * walk reaches a private field, so none of them gets from here into the runtime.
 */
export class CLHandle<Kind extends HandleKind = HandleKind> implements Handle<Kind> {
  readonly kind: Kind;
  readonly id: number;
  readonly #object: RuntimeObject<Kind>;

  constructor(object: RuntimeObject<Kind>) {
    this.kind = object.kind;
    this.id = object.id;
    this.#object = object;
  }

  static objectOf(value: unknown): RuntimeObject | undefined {
    return value instanceof CLHandle && #object in value ? value.#object : undefined;
  }

  toString(): string {
    return String(CLHandle.objectOf(this) ?? `${this.kind} ${this.id}`);
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `<${this}>`;
  }
}
