import type { ValidationCase } from './case.js';
import { driverCases } from './driver-cases.js';
import { smallTileCases } from './small-tiles.js';
import { sortCases } from './sort/cases.js';
import { cases as spectorCases } from './spector/cases.js';
import { membenchCases } from './streams/membench.js';
import { streamCases } from './streams/stream.js';

export const CASES: ValidationCase[] = [
  ...membenchCases,
  ...streamCases,
  ...driverCases,
  ...spectorCases,
  ...smallTileCases,
  ...sortCases,
];
