import type { ChannelDeclaration } from '../ir/types.js';
import { type ChannelLayout, channelLayout, END, FIFO, FIFO_SLOT, HOP_CYCLES } from '../lower/channel-layout.js';
import type { NodeOf } from '../lower/scalar-ir.js';
import { HEADER, SLOT, STATUS } from '../lower/workspace-layout.js';
import type { Code, Label, Push } from './code.js';
import { emitCopy } from './scalar-operations.js';
import type { WorkGroupFunction } from './work-group-function.js';

/** One item's move into or out of the current channel. */
interface Transfer {
  layout: ChannelLayout;
  itemBytes: number;
  direction: 'read' | 'write';
  blocking: boolean;
  /** The local with the workspace of the kernel whose call it is. */
  caller: number;
  pushItem: Push;
}

/** Emits channel calls. One that can go through needs no help; the others pause, or ask the host whether to fail. */
export class ChannelCalls {
  private readonly code: Code;
  /** Locals: the addresses of the channel's record, the slot in use and a waiter's workspace; the transfer's cycle. */
  private readonly fifo: number;
  private readonly slot: number;
  private readonly waiter: number;
  private readonly cycle: number;

  constructor(private readonly fn: WorkGroupFunction) {
    this.code = fn.code;
    [this.fifo, this.slot, this.waiter] = [0, 1, 2].map(() => this.code.local('i32'));
    this.cycle = this.code.local('f64');
  }

  /** Moves the kernel's clock on by what an IR block takes. */
  chargeCycles(blockIndex: number): void {
    const { fn } = this;
    this.addTo(fn.workspace, HEADER.cycle, () => fn.read(fn.kernel.layout.blockCycles + blockIndex * 8, 'f64'));
  }

  emit(call: NodeOf<'channel'>, pause: () => void): void {
    const { code, fn, fifo } = this;
    const { instruction, variable } = fn.kernel.channelSites[call.site];
    const { direction, blocking } = instruction;
    const declaration = variable.channel as ChannelDeclaration;
    const layout = channelLayout(declaration);
    const [index, item] = call.args;
    const [result] = fn.registers.of(call);
    const pushItem: Push = () => fn.push(item);
    const transfer = {
      layout,
      itemBytes: declaration.itemBytes,
      direction,
      blocking,
      caller: fn.workspace,
      pushItem,
    };
    code.i32(1).set(result);
    code.block((done) => {
      if (blocking) this.skipIfServed(done);
      this.findChannel(call, layout);
      code.block((notNow) => {
        this.emitTransfer(transfer, notNow);
        this.serveWaiter(transfer, done);
        code.branch(done);
      });
      fn.write(HEADER.channelSite, () => code.i32(call.site + 1));
      fn.write(HEADER.channelIndex, () => fn.push(index));
      if (blocking) {
        fn.write(HEADER.channelItem, pushItem);
        code
          .get(fifo)
          .get(fn.workspace)
          .access('i32.store', FIFO[direction] + END.waiter);
        pause();
      } else
        code
          .call(fn.imports.indexOf('host', 'poll', [], ['i32']))
          .if(pause)
          .i32(0)
          .set(result);
    });
  }

  private skipIfServed(done: Label): void {
    const { code, fn } = this;
    fn.read(HEADER.isServed).if(() => {
      fn.write(HEADER.isServed, () => code.i32(0));
      code.branch(done);
    });
  }

  private findChannel({ site, args: [index] }: NodeOf<'channel'>, layout: ChannelLayout): void {
    const { code, fn } = this;
    const { kernel } = fn;
    fn.push(index);
    code.i32(layout.count).op('i32.ge_u');
    code.if(() => {
      fn.write(HEADER.faultSite, () => code.i32(site));
      fn.stop(STATUS.noSuchChannel);
    });
    fn.push(index);
    code.i32(layout.fifoBytes).op('i32.mul');
    fn.read(kernel.layout.slotOffset(kernel.channelSites[site].slot) + SLOT.base)
      .op('i32.add')
      .set(this.fifo);
  }

  /** Makes the call at which the other end is blocked. An unbuffered channel then needs a third of the switches. */
  private serveWaiter(own: Transfer, done: Label): void {
    const { code, waiter } = this;
    const direction = own.direction === 'read' ? 'write' : 'read';
    const pushItem: Push = () => code.get(waiter).access('i32.load', HEADER.channelItem);
    this.pushField(FIFO[direction] + END.waiter)
      .tee(waiter)
      .op('i32.eqz')
      .branchIf(done);
    this.emitTransfer({ ...own, direction, blocking: true, caller: waiter, pushItem }, done);
    code.get(waiter).i32(1).access('i32.store', HEADER.isServed);
  }

  private emitTransfer(transfer: Transfer, notNow: Label): void {
    const { code, fifo, slot } = this;
    const { layout, itemBytes, direction, caller, pushItem } = transfer;
    const end = FIFO[direction];
    const isRead = direction === 'read';
    const pushStored: Push = () => code.get(slot).i32(FIFO_SLOT.item).op('i32.add');
    this.awaitSlot(transfer, notNow);
    if (isRead) emitCopy(code, itemBytes, pushItem, pushStored);
    else {
      this.notePeak(layout);
      emitCopy(code, itemBytes, pushStored, pushItem);
    }
    code
      .get(slot)
      .get(this.cycle)
      .access('f64.store', isRead ? FIFO_SLOT.readAt : FIFO_SLOT.writtenAt);
    this.setField(FIFO.fill, () =>
      this.pushField(FIFO.fill)
        .i32(isRead ? -1 : 1)
        .op('i32.add'),
    );
    this.setField(end + END.slot, () =>
      this.pushField(end + END.slot)
        .i32(1)
        .op('i32.add')
        .i32(layout.capacity)
        .op('i32.rem_u'),
    );
    this.setField(end + END.user, () => code.get(caller).access('i32.load', HEADER.kernel));
    this.setField(end + END.waiter, () => code.i32(0));
    this.addTo(fifo, end + END.items, () => this.pushFloat(1));
    this.addTo(caller, HEADER.transfers, () => this.pushFloat(1));
  }

  /** Finds the slot and the cycle of the transfer. A blocking call stalls until then. */
  private awaitSlot({ layout, direction, blocking, caller }: Transfer, notNow: Label): void {
    const { code, fifo, cycle } = this;
    const isRead = direction === 'read';
    const pushClock = (): Code => code.get(caller).access('f64.load', HEADER.cycle);
    const leaveIfPastHorizon = (): void => {
      code.get(cycle);
      this.fn.read(HEADER.horizon, 'f64').op('f64.gt').branchIf(notNow);
    };
    const pushStall = (): void => {
      code.get(cycle);
      pushClock().op('f64.sub');
    };
    this.pushField(FIFO.fill)
      .i32(isRead ? 0 : layout.capacity)
      .op('i32.eq')
      .branchIf(notNow);
    this.pushField(FIFO[direction] + END.slot);
    this.pushSlotAddress(layout).tee(this.slot);
    code.access('f64.load', isRead ? FIFO_SLOT.writtenAt : FIFO_SLOT.readAt);
    if (isRead) this.pushFloat(HOP_CYCLES).op('f64.add');
    code.tee(cycle);
    pushClock().op('f64.gt');
    code.if(
      () => {
        if (!blocking) code.branch(notNow);
        leaveIfPastHorizon();
        this.addTo(fifo, FIFO[direction] + END.stallCycles, pushStall);
        this.addTo(caller, HEADER.stallCycles, pushStall);
        code.get(caller).get(cycle).access('f64.store', HEADER.cycle);
      },
      () => {
        pushClock().set(cycle);
        leaveIfPastHorizon();
      },
    );
  }

  /**
   * Just before the slot's old item was read, the channel held it and all later items that were written by then. Only
   * now, as the slot is written again, are all of those sure to have been written.
   */
  private notePeak(layout: ChannelLayout): void {
    const { code, fifo, slot } = this;
    const pushReadAt = (): Code => code.get(slot).access('f64.load', FIFO_SLOT.readAt);
    code.block((done) =>
      code.loop((again) => {
        this.pushField(FIFO.peak).i32(layout.capacity).op('i32.eq').branchIf(done);
        this.pushField(FIFO.peak);
        this.pushField(FIFO.write + END.slot)
          .op('i32.add')
          .i32(layout.capacity)
          .op('i32.rem_u');
        this.pushSlotAddress(layout).access('f64.load', FIFO_SLOT.writtenAt);
        pushReadAt().op('f64.ge').branchIf(done);
        pushReadAt().get(fifo).access('f64.load', FIFO.watchedFrom).op('f64.le').branchIf(done);
        this.setField(FIFO.peak, () => this.pushField(FIFO.peak).i32(1).op('i32.add'));
        code.branch(again);
      }),
    );
  }

  private pushField(offset: number): Code {
    return this.code.get(this.fifo).access('i32.load', offset);
  }

  private setField(offset: number, push: Push): void {
    this.code.get(this.fifo);
    push();
    this.code.access('i32.store', offset);
  }

  /** Takes a slot's number from the stack. */
  private pushSlotAddress({ slotBytes }: ChannelLayout): Code {
    return this.code.i32(slotBytes).op('i32.mul').get(this.fifo).op('i32.add').i32(FIFO.slots).op('i32.add');
  }

  private pushFloat(integer: number): Code {
    return this.code.i32(integer).op('f64.convert_i32_s');
  }

  private addTo(record: number, offset: number, pushAmount: Push): void {
    this.code.get(record).get(record).access('f64.load', offset);
    pushAmount();
    this.code.op('f64.add').access('f64.store', offset);
  }
}
