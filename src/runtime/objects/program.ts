import type { Build } from '../binary/build.js';
import type { KernelDefinition } from '../binary/definition.js';
import type { ImageContents } from '../binary/format.js';
import type { Context } from './context.js';
import type { Device } from './device.js';
import { RuntimeObject } from './object.js';

/** What a program is for one device. */
export interface DeviceProgram {
  readonly status: 'none' | 'error' | 'success';
  readonly options: string;
  readonly log: string;
  readonly binary?: ImageContents;
  readonly build?: Build;
  /** By name. Present once it is an executable. */
  readonly kernels?: ReadonlyMap<string, KernelDefinition>;
}

const UNBUILT: DeviceProgram = { status: 'none', options: '', log: '' };

export class Program extends RuntimeObject<'program'> {
  kernelCount = 0;
  private readonly states = new Map<Device, DeviceProgram>();

  constructor(
    readonly context: Context,
    readonly devices: readonly Device[],
    readonly origin: 'source' | 'binary' | 'link' | 'built-in',
    readonly source = '',
  ) {
    super('program', context.core);
    context.retainInternal();
    this.core.resources.add(this);
    this.core.observer.objectCreated?.(this);
  }

  on(device: Device): DeviceProgram {
    return this.states.get(device) ?? UNBUILT;
  }

  set(device: Device, state: DeviceProgram): void {
    state.build?.retainInternal();
    this.on(device).build?.releaseInternal();
    this.states.set(device, state);
  }

  /** The kernels on each device that it is an executable for. */
  executables(): ReadonlyMap<string, KernelDefinition>[] {
    return this.devices.flatMap((device) => this.on(device).kernels ?? []);
  }

  free(): void {
    for (const device of this.devices) this.set(device, UNBUILT);
    this.core.resources.delete(this);
  }

  protected override destroy(): void {
    this.free();
    this.context.releaseInternal();
  }
}
