import type { ValidationCase } from './case.js';
import { driverCases } from './driver-cases.js';
import { smallTileCases } from './small-tiles.js';
import { sortCases } from './sort/cases.js';
import { cases as spectorCases } from './spector/cases.js';
import { stratix10Cases } from './stratix-10/cases.js';
import { membenchCases } from './streams/membench.js';
import { streamCases } from './streams/stream.js';
import { tutorialCases } from './tutorials/cases.js';

export const CASES: ValidationCase[] = [
  ...membenchCases,
  ...streamCases,
  ...stratix10Cases,
  ...tutorialCases,
  ...driverCases,
  ...spectorCases,
  ...smallTileCases,
  ...sortCases,
];
