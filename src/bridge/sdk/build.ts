import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cacheFolder, cacheKey } from '../../support/cache.js';
import { Draft } from '../../support/draft.js';
import { packagePath } from '../../support/package-path.js';
import { generateDriverFiles } from './generate.js';
import { type SdkLayout, sdkLayout } from './layout.js';

const SOURCE = packagePath('native', 'icd');

/** Gives the built driver and its tools, building them into the cache if they are not there. */
export async function ensureSdk(): Promise<SdkLayout> {
  if (process.platform !== 'linux' || !['x64', 'arm64'].includes(process.arch)) {
    throw new Error(`C hosts run on 64-bit Linux, WSL included, and this is ${process.platform} on ${process.arch}.`);
  }
  const generated = generateDriverFiles();
  const definitions = { SANITIZE: process.env.FPGACL_SANITIZE ? 'ON' : 'OFF' };
  const key = cacheKey([process.arch, definitions.SANITIZE, ...Object.values(generated), ...sourceFiles(SOURCE)]);
  const sdk = sdkLayout(resolve(cacheFolder(), 'sdk', key.slice(0, 16)));
  if (!isWhole(sdk)) await build(sdk, generated, definitions);
  return sdk;
}

function sourceFiles(folder: string): Buffer[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? sourceFiles(path) : readFileSync(path);
  });
}

function isWhole(sdk: SdkLayout): boolean {
  return Object.values(sdk).every((path) => existsSync(path));
}

async function build(sdk: SdkLayout, generated: Record<string, string>, definitions: object): Promise<void> {
  const { buildWithCmakeJs } = await import('./cmake.js');
  const draft = openDraft(sdk.root);
  try {
    for (const [name, contents] of Object.entries(generated)) writeFileSync(draft.path(name), contents);
    const built = sdkLayout(draft.path('sdk'));
    await buildWithCmakeJs({
      title: 'The OpenCL driver for C hosts',
      source: SOURCE,
      out: draft.path('build'),
      definitions: { ...definitions, GENERATED: draft.folder, SDK: built.root },
    });
    if (existsSync(sdk.root) && !isWhole(sdk)) rmSync(sdk.root, { recursive: true, force: true });
    try {
      draft.publish('sdk');
    } catch (error) {
      if (!isWhole(sdk)) throw error;
    }
  } finally {
    draft.discard();
  }
}

function openDraft(root: string): Draft {
  try {
    return new Draft(root);
  } catch (error) {
    const reason = (error as Error).message;
    throw new Error(`The driver cannot be built in the cache (${reason}). Set FPGACL_CACHE_DIR to a writable folder.`);
  }
}
