import type { SourceLocation } from '../../compiler/ir/types.js';
import type { BuildMessage, DesignOptions } from './types.js';

/** Collects warnings and errors, so that one build reports them all. */
export class DesignLog {
  readonly messages: BuildMessage[] = [];

  constructor(private readonly warnings?: DesignOptions['warnings']) {}

  get failed(): boolean {
    return this.messages.some(({ severity }) => severity === 'error');
  }

  warn(location: SourceLocation | undefined, message: string): void {
    if (this.warnings !== 'hide') this.add({ severity: this.warnings ? 'error' : 'warning', message, location });
  }

  error(location: SourceLocation | undefined, message: string): void {
    this.add({ severity: 'error', message, location });
  }

  /** Unrolling and inlining copy source lines, whose messages are given once. */
  private add(added: BuildMessage): void {
    const repeats = ({ message, location }: BuildMessage): boolean =>
      message === added.message && location?.line === added.location?.line;
    if (!this.messages.some(repeats)) this.messages.push(added);
  }
}
