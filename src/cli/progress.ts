const LOG_INTERVAL_MS = 2000;

/** On standard error: one line that is rewritten on a terminal, and a line now and then in a log. */
export function progressMeter(command: string): (text: string, isLast?: boolean) => void {
  let loggedAt = Number.NEGATIVE_INFINITY;
  return (text, isLast = false) => {
    const line = `fpgacl ${command}: ${text}`;
    if (process.stderr.isTTY) {
      process.stderr.write(`\r\x1b[K${isLast ? '' : line}`);
    } else if (isLast || performance.now() - loggedAt > LOG_INTERVAL_MS) {
      loggedAt = performance.now();
      console.error(line);
    }
  };
}
