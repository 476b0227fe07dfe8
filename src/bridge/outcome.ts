import { failsStrict, summariseFindings } from '../diagnostics/findings/summary.js';
import type { Finding } from '../diagnostics/types.js';
import { requireWritable } from '../diagnostics/writable.js';
import { PLATFORM_NAMES, type PlatformName } from '../runtime/options.js';
import type { EndedHost } from './server.js';
import type { Finished, RunSettings } from './server-settings.js';

/** What a run has to show once its hosts have ended: findings, exports and the verdict. */
export class Outcome {
  private readonly summaries: { name: string; findings: readonly Finding[] }[] = [];
  /** Whole runtimes are kept only when something is to be drawn from them. */
  private readonly exported: EndedHost[] = [];
  private readonly clockUsers = new Map<string, string[]>();
  private readonly lostHosts = new Set<string>();

  constructor(
    private readonly settings: RunSettings,
    private readonly platform: PlatformName,
  ) {
    for (const path of [settings.trace, settings.report]) requireWritable(path);
  }

  add(host: EndedHost): void {
    this.summaries.push({ name: host.name, findings: host.runtime.findings });
    if (this.exports) this.exported.push(host);
    if (host.clockFunctions.length > 0 && !this.settings.virtualClock)
      this.clockUsers.set(host.name, host.clockFunctions);
    if (host.passedOverPlatform) this.lostHosts.add(host.name);
  }

  /** The findings of each host, and what to try if one did not get as far as running a kernel. */
  summary(): string {
    const paragraphs = this.summaries.flatMap(({ name, findings }, index, { length }) => {
      const heading = length > 1 ? `In ${name} (host ${index + 1} of ${length}), ` : '';
      return findings.length > 0 ? heading + summariseFindings(findings) : [];
    });
    if (this.findings.some(({ message }) => /clBuildProgram.*does not fit/s.test(message))) {
      paragraphs.push('fpgacl: to run a design that does not fit, add --build-options=-dont-error-if-large-area-est.');
    }
    const others = PLATFORM_NAMES.filter((other) => other !== this.platform).map((other) => `--platform ${other}`);
    for (const name of this.lostHosts) {
      const advice = `If it searches for another name, try ${others.join(' or ')}.`;
      paragraphs.push(`fpgacl: ${name} read the platform's name and then asked for no device. ${advice}`);
    }
    for (const [name, functions] of this.clockUsers) {
      paragraphs.push(
        `fpgacl: note: ${name} uses ${functions.join(', ')}. Times that it takes from its own clock are the emulator's ` +
          "and not the board's, and the board stands still while it sleeps. --virtual-clock changes both.",
      );
    }
    if (this.exports && this.exported.length === 0)
      paragraphs.push('fpgacl: no program used OpenCL, so nothing is drawn.');
    return paragraphs.map((paragraph) => `${paragraph}\n`).join('');
  }

  /** Writes the trace and the report. */
  async conclude(): Promise<Finished> {
    const { trace, report, strictLevel } = this.settings;
    if (this.exported.length > 0) {
      const { writeReport, writeTrace } = await import('../diagnostics/export.js');
      if (trace) writeTrace(trace, this.exported);
      if (report) writeReport(report, this.exported);
    }
    return { failsStrict: strictLevel !== undefined && failsStrict(this.findings, strictLevel) };
  }

  private get exports(): boolean {
    return Boolean(this.settings.trace || this.settings.report);
  }

  private get findings(): Finding[] {
    return this.summaries.flatMap(({ findings }) => findings);
  }
}
