/** Made on first use, since loading the locale's data would slow every start. */
let formats: Record<'threeDigits' | 'whole', Intl.NumberFormat> | undefined;

function scaled(value: number, step: number, units: string[]): string {
  let unit = 0;
  // Just under a step would round up to "1,000" of the smaller unit.
  while (unit < units.length - 1 && Math.abs(value) / step ** unit >= step - 0.5) unit++;
  return `${formatNumber(value / step ** unit)} ${units[unit]}`;
}

/** Three significant digits, but every digit before the point. */
export function formatNumber(value: number): string {
  formats ??= {
    threeDigits: new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 }),
    whole: new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 }),
  };
  return formats[Math.abs(value) >= 100 ? 'whole' : 'threeDigits'].format(value);
}

export function formatDuration(ns: number): string {
  return scaled(ns, 1000, ['ns', 'us', 'ms', 's']);
}

export function formatBytes(bytes: number): string {
  return scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB']);
}

export function formatPercent(fraction: number): string {
  return fraction > 0 && fraction < 0.005 ? '<1%' : `${formatNumber(Math.round(fraction * 100))}%`;
}

/** Such as "1 group" and "2,048 groups". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(Math.round(count))} ${count === 1 ? noun : plural}`;
}
