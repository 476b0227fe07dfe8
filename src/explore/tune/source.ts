import type { SourceLocation } from '../../compiler/ir/types.js';
import { closerOf, splitAtCommas, type Token, tokenize } from '../../compiler/source/tokens.js';

/** Puts `text` in place of the characters from `from` up to `to`. */
export interface Edit {
  from: number;
  to: number;
  text: string;
}

/** A number in the source that can be set: by changing it, or by adding the attribute or pragma that holds it. */
export type Setting = (value: string) => Edit;

interface Placed extends Token {
  offset: number;
}

const LOOP_KEYWORDS = ['for', 'while', 'do'];
const COMMENT_OR_STRING = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"/g;
const DIRECTIVE = /^(?:\xef\xbb\xbf)?[ \t]*#(?:.*\\\r?\n)*.*/gm;

function endOf({ offset, text }: Placed): number {
  return offset + text.length;
}

/** A kernel file as the user wrote it, before macros, and the places at which tuning may change it. */
export class KernelSource {
  /** Latin-1 leaves every byte as it is, whatever the file's encoding. */
  private readonly text: string;
  private readonly newline: string;
  /** A directive is one token, and comments are none. */
  private readonly tokens: Placed[] = [];

  constructor(
    bytes: Buffer,
    private readonly file: string,
  ) {
    this.text = bytes.toString('latin1');
    this.newline = this.text.includes('\r\n') ? '\r\n' : '\n';
    const blank = (text: string): string => text.replaceAll(/[^\n]/g, ' ');
    const uncommented = this.text.replace(COMMENT_OR_STRING, (found) => (found.startsWith('"') ? found : blank(found)));
    const code = uncommented.replace(DIRECTIVE, (found, offset: number) => {
      this.tokens.push({ text: found.trimEnd(), offset, file, line: 0, column: 1 });
      return blank(found);
    });
    let start = 0;
    for (const [index, line] of code
      .replace(/^\xef\xbb\xbf/, blank)
      .split('\n')
      .entries()) {
      for (const token of tokenize(line, { file, line: index + 1 }))
        this.tokens.push({ ...token, offset: start + token.column - 1 });
      start += line.length + 1;
    }
    this.tokens.sort((a, b) => a.offset - b.offset);
  }

  /** Edits at one place keep their order. */
  apply(edits: readonly Edit[]): Buffer {
    let [text, reached] = ['', 0];
    for (const edit of edits.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
      text += this.text.slice(reached, edit.from) + edit.text;
      reached = edit.to;
    }
    return Buffer.from(text + this.text.slice(reached), 'latin1');
  }

  /** Undefined when a macro makes the loop, or the value of its pragma. */
  loopPragma(location: SourceLocation, name: string): Setting | undefined {
    const onLine = this.onLine(location).filter(({ text }) => LOOP_KEYWORDS.includes(text));
    const keyword = onLine.length === 1 ? onLine[0] : onLine.find(({ column }) => column === location.column);
    if (!keyword) return undefined;
    const pragma = (value: string): string => `#pragma ${name} ${value}`.trimEnd();
    for (let at = this.tokens.indexOf(keyword) - 1; this.tokens[at]?.line === 0; at--) {
      const { text, offset } = this.tokens[at];
      const [, existing, value] = /#\s*pragma\s+(?:no)?(\w+)\s*(.*)/s.exec(text) ?? [];
      if (existing !== name) continue;
      const place = { from: offset + text.indexOf('#'), to: offset + text.length };
      return /^\d*$/.test(value) ? (factor) => ({ ...place, text: pragma(factor) }) : undefined;
    }
    return (value) => this.lineBefore(keyword, pragma(value));
  }

  /** Undefined when a macro makes the kernel, or has a part in an attribute that it `has`. */
  kernelAttribute(kernel: string, location: SourceLocation, name: string, has: boolean): Setting | undefined {
    const at = this.declarationOf(kernel, location);
    if (at < 0) return undefined;
    const first =
      this.tokens.findLastIndex((token, index) => index < at && (token.line === 0 || /^[;}]$/.test(token.text))) + 1;
    if (!has) return (value) => this.lineBefore(this.tokens[first], `__attribute__((${name}(${value})))`);
    const open = this.tokens.findIndex((token, index) => index >= first && index < at && token.text === name) + 1;
    const close = open > 0 ? closerOf(this.tokens, open) : -1;
    if (close < 0 || !this.tokens.slice(open + 1, close).every(({ text }) => /^(\d+|,)$/.test(text))) return undefined;
    return (text) => ({ from: endOf(this.tokens[open]), to: this.tokens[close].offset, text });
  }

  /** Undefined when the parameter is not written as a pointer. */
  restrict(kernel: string, location: SourceLocation, parameter: string): Edit | undefined {
    const open = this.declarationOf(kernel, location) + 1;
    const list = open > 0 ? splitAtCommas(this.tokens.slice(open + 1, closerOf(this.tokens, open))) : [];
    const declared = list.find(
      (tokens) => tokens.at(-1)?.text === parameter && tokens.some(({ text }) => text === '*'),
    );
    const name = declared?.at(-1) as Placed | undefined;
    return name && { from: name.offset, to: name.offset, text: 'restrict ' };
  }

  /** Undefined unless the file defines the macro, just once. */
  macro(name: string): Setting | undefined {
    const definitions = this.tokens.flatMap(({ text, offset, line }) => {
      const [opening, defined] = (line === 0 && /^[^#]*#\s*define\s+(\w+)[ \t]+/.exec(text)) || [];
      return opening && defined === name ? { from: offset + opening.length, to: offset + text.length } : [];
    });
    return definitions.length === 1 ? (text) => ({ ...definitions[0], text }) : undefined;
  }

  private onLine({ file, line }: SourceLocation): Placed[] {
    return file === this.file ? this.tokens.filter((token) => token.line === line) : [];
  }

  /** The position of the kernel's name, or -1. */
  private declarationOf(kernel: string, location: SourceLocation): number {
    const name = this.onLine(location).find(({ text }) => text === kernel);
    const at = name ? this.tokens.indexOf(name) : -1;
    return at >= 0 && this.tokens[at + 1]?.text === '(' ? at : -1;
  }

  /** A line of its own before the token, which moves to a new line if it does not start one. */
  private lineBefore({ offset }: Placed, line: string): Edit {
    const before = this.text.slice(this.text.lastIndexOf('\n', offset) + 1, offset).replace(/^\xef\xbb\xbf/, '');
    const indent = /^[ \t]*/.exec(before)?.[0] ?? '';
    const next = this.newline + (before === indent ? indent : `${indent}  `);
    return { from: offset, to: offset, text: (before === indent ? '' : next) + line + next };
  }
}
