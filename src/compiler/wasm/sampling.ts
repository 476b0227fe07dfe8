import type { NodeOf } from '../lower/scalar-ir.js';
import { HEADER, SAMPLE, SAMPLER } from '../lower/workspace-layout.js';
import type { WorkGroupFunction } from './work-group-function.js';

/** Logs a checked access while its site has room, and while the work-item has not had its share. */
export function emitSampling(fn: WorkGroupFunction, checkedAddress: NodeOf<'checkedAddress'>): void {
  const { code } = fn;
  const { samplerOffset, index } = checkedAddress.site;
  if (samplerOffset === undefined) return;
  const [offset, , , slot, bytes] = checkedAddress.args;
  const [room, lastItem, run] = [SAMPLER.room, SAMPLER.lastItem, SAMPLER.run].map((field) => samplerOffset + field);
  const log = (field: number, push: () => void): void => {
    fn.read(HEADER.sampleCursor);
    push();
    code.access('i32.store', field);
  };
  const pushLow = (node: typeof offset) => (): void => {
    fn.push(node);
    code.op('i32.wrap_i64');
  };

  code.block((skip) => {
    fn.read(room).op('i32.eqz').branchIf(skip);
    if (bytes.op !== 'constant') {
      fn.push(bytes);
      code.op('i64.eqz').branchIf(skip);
    }
    fn.write(run, () => {
      fn.read(run).i32(1).op('i32.add').i32(1);
      fn.read(lastItem).get(fn.item).op('i32.eq').op('select');
    });
    fn.write(lastItem, () => code.get(fn.item));
    fn.read(run);
    fn.read(HEADER.sampleRunLimit).op('i32.gt_u').branchIf(skip);
    log(SAMPLE.site, () => code.i32(index));
    log(SAMPLE.slot, () => fn.push(slot));
    log(SAMPLE.offset, pushLow(offset));
    log(SAMPLE.item, () => code.get(fn.item));
    log(SAMPLE.bytes, pushLow(bytes));
    fn.write(HEADER.sampleCursor, () => fn.read(HEADER.sampleCursor).i32(SAMPLE.size).op('i32.add'));
    fn.write(room, () => fn.read(room).i32(1).op('i32.sub'));
  });
}
