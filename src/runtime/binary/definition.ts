import type { Parameter } from '../../compiler/ir/types.js';
import type { KernelDesign } from '../../model/design/types.js';
import type { Build } from './build.js';

export interface ParameterDefinition {
  readonly name: string;
  readonly passing: 'buffer' | 'local' | 'value';
  /** What the kernel does with a buffer, where that is known. */
  readonly use: { reads: boolean; writes: boolean } | undefined;
  /** The memory that its `buffer_location` names. */
  readonly location?: string;
  /** Undefined for a stand-in that was never compiled. */
  readonly compiled: Parameter | undefined;
}

/** One kernel of a program on one board: compiled, or a stand-in. */
export interface KernelDefinition {
  readonly name: string;
  /** Undefined for a stand-in without source, which takes any arguments. */
  readonly parameters: readonly ParameterDefinition[] | undefined;
  readonly build: Build | undefined;
  readonly design: KernelDesign | undefined;
  readonly prints?: boolean;
  /** Whether it uses channels. */
  readonly usesChannels: boolean;
}

export function defineParameters({ kernel, loadStoreUnits }: KernelDesign): ParameterDefinition[] {
  return kernel.parameters.map((parameter) => {
    const constant =
      parameter.qualifiers.includes('const') ||
      (parameter.type.kind === 'pointer' && parameter.type.space === 'constant');
    // A unit whose argument is not known may go through any of them.
    const units = loadStoreUnits.filter(({ argument, direction }) =>
      argument === undefined ? direction === 'read' || !constant : argument === parameter.index,
    );
    return {
      name: parameter.name,
      passing: parameter.passing === 'struct' ? 'value' : parameter.passing,
      use: {
        reads: units.some(({ direction, kind }) => direction === 'read' || kind === 'atomic'),
        writes: units.some(({ direction }) => direction === 'write'),
      },
      location: parameter.attributes.get('buffer_location')?.[0]?.toString(),
      compiled: parameter,
    };
  });
}
