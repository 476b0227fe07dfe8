export type { CallSite } from './call-sites.js';
export type { Explanation, TimeCause } from './explanation.js';
export { type ReportOptions, type Runs, writeReport, writeTrace } from './export.js';
export type { Finding, FindingId, FindingLevel } from './findings/finding.js';
