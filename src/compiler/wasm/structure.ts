import type { ControlFlow, Loop } from '../ir/control-flow.js';
import type { ScalarBlock } from '../lower/scalar-ir.js';
import type { Label } from './code.js';
import type { WorkGroupFunction } from './work-group-function.js';

/** A place in the code: the start of a block, or the end of a loop. */
export type ProgramPoint = ScalarBlock | Loop<ScalarBlock>;

/** A loop, or the whole kernel. */
type Level = Loop<ScalarBlock> | undefined;

export interface ProgramPointEmitter {
  /** For a header, this comes before the loop is entered. */
  arrive?(block: ScalarBlock): void;
  emitBlock(block: ScalarBlock): void;
  emitLoopEnd?(loop: Loop<ScalarBlock>): void;
  /** A resumed bundle is about to jump to the block. */
  resume?(block: ScalarBlock): void;
}

/**
 * Lays a kernel's blocks out in WebAssembly's nested blocks and loops. Loops are contiguous, and one WebAssembly block
 * ends just before each place, so that a forward jump is a break.
 */
export class Structure {
  /** In the order of the code. */
  readonly places: ProgramPoint[] = [];
  /** Each level's own blocks and the headers of the loops directly inside it. */
  private readonly members = new Map<Level, ScalarBlock[]>([[undefined, []]]);
  private readonly labels = new Map<ProgramPoint, Label>();
  private readonly loopLabels = new Map<Level, Label>();

  constructor(
    private readonly fn: WorkGroupFunction,
    private readonly flow: ControlFlow<ScalarBlock>,
    private readonly resumeBlocks: ScalarBlock[],
  ) {
    for (const block of flow.order) {
      const loop = this.levelOf(block);
      if (loop?.header === block) this.members.set(loop, [block]);
      this.membersOf(loop?.header === block ? loop.parent : loop).push(block);
    }
    this.listPlaces(undefined);
  }

  emit(emitter: ProgramPointEmitter): void {
    const { code } = this.fn;
    if (this.flow.reducible) this.emitLevel(undefined, emitter);
    else {
      this.loopLabels.set(undefined, code.open('loop'));
      this.emitLevel(undefined, emitter);
      code.close();
    }
  }

  jumpForward(place: ProgramPoint): void {
    this.fn.code.branch(this.labels.get(place) as Label);
  }

  /** With no proper loops, a backward jump goes round the whole kernel and arrives as a resumed work-item does. */
  jumpBack(header: ScalarBlock): void {
    const { code, resumePoint } = this.fn;
    if (!this.flow.reducible) {
      this.fn.save(header);
      code.i32(header.resumePoint as number).set(resumePoint);
    }
    code.branch(this.loopLabels.get(this.levelOf(header)) as Label);
  }

  private levelOf(block: ScalarBlock): Level {
    return this.flow.reducible ? this.flow.loopOf(block) : undefined;
  }

  private membersOf(level: Level): ScalarBlock[] {
    return this.members.get(level) as ScalarBlock[];
  }

  private listPlaces(level: Level): void {
    for (const member of this.membersOf(level)) {
      if (this.levelOf(member) === level) this.places.push(member);
      else this.listPlaces(this.levelOf(member));
    }
    if (level) this.places.push(level);
  }

  private emitLevel(level: Level, emitter: ProgramPointEmitter): void {
    const { code } = this.fn;
    const members = this.membersOf(level);
    if (level) this.labels.set(level, code.open('block'));
    for (const member of members.slice(1).reverse()) this.labels.set(member, code.open('block'));
    this.emitResumeDispatch(level, emitter);
    for (const [index, member] of members.entries()) {
      const inner = this.levelOf(member);
      if (index > 0) code.close();
      if (member !== level?.header) emitter.arrive?.(member);
      if (inner === level) emitter.emitBlock(member);
      else {
        this.loopLabels.set(inner, code.open('loop'));
        this.emitLevel(inner, emitter);
        code.close();
      }
    }
    if (!level) return;
    code.close();
    emitter.emitLoopEnd?.(level);
  }

  /**
   * A loop can only be entered at its top, so a resumed bundle goes down one level at a time. Its values are restored
   * at the last one, which keeps them out of the enclosing loops' registers.
   */
  private emitResumeDispatch(level: Level, emitter: ProgramPointEmitter): void {
    const { code, resumePoint } = this.fn;
    const cases = new Map<number, () => void>();
    for (const block of this.resumeBlocks) {
      if (level && (block === level.header || !level.blocks.has(block))) continue;
      let member = block;
      for (let loop = this.levelOf(block); loop && loop !== level; loop = loop.parent) member = loop.header;
      cases.set(block.resumePoint as number, () => {
        if (member === block) {
          this.fn.restore(block);
          code.i32(0).set(resumePoint);
        }
        emitter.resume?.(member);
        this.jumpForward(member);
      });
    }
    if (cases.size > 0) code.get(resumePoint).if(() => code.switch(resumePoint, cases));
  }
}
