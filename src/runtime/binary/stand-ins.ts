import type { Script } from '../testing/scripts.js';
import type { KernelDefinition, ParameterDefinition } from './definition.js';

const COMMENT_OR_STRING = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"/g;
const ATTRIBUTE = /__attribute(?:__)?\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)/g;
const KERNEL_WORD = /\b(?:__)?kernel\b/g;
const KERNEL = /\b(?:__)?kernel\s+void\s+(\w+)\s*\(([^()]*)\)/g;

function readParameter(text: string): ParameterDefinition {
  const [pointee, ...rest] = text.split(/[*[]/);
  const name = text.replace(/\[.*/s, '').trim().split(/\W+/).at(-1) ?? '';
  const space = /\b(?:__)?local\b/.test(pointee) ? 'local' : 'buffer';
  const use = /\b(?:const|(?:__)?constant)\b/.test(pointee) ? { reads: true, writes: false } : undefined;
  return { name, passing: rest.length > 0 ? space : 'value', use, compiled: undefined };
}

function standIn(name: string, parameters: ParameterDefinition[] | undefined): [string, KernelDefinition] {
  return [name, { name, parameters, build: undefined, design: undefined, usesChannels: false }];
}

/**
 * The kernels of a source that needs no compiler, because a stand-in replaces each one that it declares. A blank source
 * has every scripted kernel. Gives undefined for any other source, and wherever a glance at the text leaves doubt.
 */
export function standInsFor(
  source: string,
  scripts: ReadonlyMap<string, Script>,
): Map<string, KernelDefinition> | undefined {
  if (scripts.size === 0) return undefined;
  if (source.trim() === '') return new Map([...scripts.keys()].map((name) => standIn(name, undefined)));
  const code = source.replace(COMMENT_OR_STRING, ' ').replace(ATTRIBUTE, ' ');
  const declared = [...code.matchAll(KERNEL)];
  const allFound = declared.length === code.match(KERNEL_WORD)?.length;
  if (!allFound || !declared.every(([, name]) => scripts.get(name)?.standsIn)) return undefined;
  return new Map(
    declared.map(([, name, list]) => {
      if (list.includes('#')) return standIn(name, undefined);
      return standIn(name, /^\s*(?:void\s*)?$/.test(list) ? [] : list.split(',').map(readParameter));
    }),
  );
}
