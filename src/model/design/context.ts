import type { FpgaBoard } from '../../boards/board.js';
import type { Access } from '../../compiler/analysis/accesses.js';
import type { Analysis } from './analysis/analyse.js';
import type { DesignLog } from './design-log.js';
import type { Operators } from './operators.js';
import type { PipeliningRules } from './scheduling/rules.js';
import type { Shape } from './shape.js';
import type { Technology } from './technology.js';
import type { DesignOptions, LoadStoreUnit } from './types.js';

/** What is settled about a kernel before its memories, loops and area are worked out. */
export interface KernelContext extends Analysis {
  board: FpgaBoard;
  technology: Technology;
  rules: PipeliningRules;
  options: DesignOptions;
  log: DesignLog;
  shape: Shape;
  simd: number;
  operators: Operators;
}

/** An access as all the SIMD lanes make it. */
export interface LaneAccess {
  lanes: LoadStoreUnit['lanes'];
  bytes: number;
  copies: number;
  /** From one lane's address to the next one's. */
  stride: number;
}

export function acrossLanes({ strides, simd }: KernelContext, access: Access): LaneAccess {
  const { bytes, leader } = access;
  const stride = strides.acrossLanes(access.address);
  if (simd === 1 || access.space === 'private') return { lanes: 'single', bytes, copies: 1, stride };
  if (leader.op === 'groupCopy') return { lanes: 'shared', bytes, copies: 1, stride };
  if (leader.op === 'atomic' || !(Math.abs(stride) <= bytes)) return { lanes: 'separate', bytes, copies: simd, stride };
  const lanes = stride === 0 ? 'shared' : 'coalesced';
  return { lanes, bytes: bytes + Math.abs(stride) * (simd - 1), copies: 1, stride };
}
