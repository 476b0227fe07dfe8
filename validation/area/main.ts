/**
 * Fits the prices of parts and the clock's slowdowns to Quartus's results in the reports under the paths given, and
 * prints them for src/model/design/area. The clock rests on the prices, so run it again after changing those.
 */
import { rebuild } from '#src/explore/compare/rebuild.js';
import { findReports, readReport } from '#src/vendor-reports/read-report.js';
import { fitAll, type Observations, observe } from './fit.js';

function observeBuild(group: string, path: string): Observations[] {
  try {
    const report = readReport(path);
    return report.clockMhz ? [observe(group, report, rebuild(report, path, {}))] : [];
  } catch (error) {
    console.error(`${path} is left out: ${(error as Error).message}`);
    return [];
  }
}

fitAll(process.argv.slice(2).flatMap((group) => findReports(group).flatMap((path) => observeBuild(group, path))));
