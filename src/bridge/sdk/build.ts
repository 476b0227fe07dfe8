import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cacheFolder, cacheKey } from '../../support/cache.js';
import { Draft } from '../../support/draft.js';
import { packagePath } from '../../support/package-path.js';
import { generateDriverFiles } from './generate.js';
import { type SdkLayout, sdkLayout } from './layout.js';

const SOURCE = packagePath('native', 'icd');
const CHECKSUM = 'checksum';

/** Gives the built driver and its tools, building them into the cache if they are not there. */
export async function ensureSdk(): Promise<SdkLayout> {
  if (process.platform !== 'linux' || !['x64', 'arm64'].includes(process.arch)) {
    throw new Error(`C hosts run on 64-bit Linux, WSL included, and this is ${process.platform} on ${process.arch}.`);
  }
  const generated = generateDriverFiles();
  const definitions = { SANITIZE: process.env.FPGACL_SANITIZE ? 'ON' : 'OFF' };
  const key = cacheKey([process.arch, definitions.SANITIZE, ...Object.values(generated), ...contentsOf(SOURCE)]);
  const sdk = sdkLayout(resolve(cacheFolder(), 'sdk', key.slice(0, 16)));
  if (!isWhole(sdk)) await build(sdk, generated, definitions);
  return sdk;
}

/** The name, contents and right to execute of all that a folder holds, but for the checksum file. */
function contentsOf(folder: string): (string | Buffer)[] {
  return readdirSync(folder)
    .filter((name) => name !== CHECKSUM)
    .sort()
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = statSync(path);
      return stats.isDirectory() ? [name, ...contentsOf(path)] : [name, `${stats.mode & 0o100}`, readFileSync(path)];
    });
}

/** Caches get cut short, and lose their permissions in archives. */
function isWhole({ root }: SdkLayout): boolean {
  try {
    return readFileSync(join(root, CHECKSUM), 'utf8') === cacheKey(contentsOf(root));
  } catch {
    return false;
  }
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
    writeFileSync(join(built.root, CHECKSUM), cacheKey(contentsOf(built.root)));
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
