const MIN_WIDTH = 30;

export function lineWidth(): number {
  return Math.min(process.stdout.columns || 110, 120);
}

/** Breaks text between words to fit the terminal. Lines after the first start with `hanging`. */
export function wrap(text: string, indent = '', hanging = indent, width = lineWidth()): string {
  const room = Math.max(width - hanging.length, MIN_WIDTH);
  const lines = text.replace(new RegExp(`(?![^\\n]{1,${room}}$)([^\\n]{1,${room}}) `, 'gm'), '$1\n');
  return indent + lines.replaceAll('\n', `\n${hanging}`);
}
