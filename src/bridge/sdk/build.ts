import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { cacheFolder, cacheKey } from '../../support/cache.js';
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

/** Each run builds in a folder of its own and renames the result into place, so parallel runs need no lock. */
async function build(sdk: SdkLayout, generated: Record<string, string>, definitions: object): Promise<void> {
  const { buildWithCmakeJs } = await import('./cmake.js');
  const draft = makeDraftFolder(sdk.root);
  try {
    for (const [name, contents] of Object.entries(generated)) writeFileSync(join(draft, name), contents);
    const built = sdkLayout(join(draft, 'sdk'));
    await buildWithCmakeJs({
      title: 'The OpenCL driver for C hosts',
      source: SOURCE,
      out: join(draft, 'build'),
      definitions: { ...definitions, GENERATED: draft, SDK: built.root },
    });
    if (existsSync(sdk.root) && !isWhole(sdk)) rmSync(sdk.root, { recursive: true, force: true });
    try {
      renameSync(built.root, sdk.root);
    } catch (error) {
      if (!isWhole(sdk)) throw error;
    }
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

function makeDraftFolder(root: string): string {
  try {
    mkdirSync(dirname(root), { recursive: true });
    return mkdtempSync(`${root}.draft-`);
  } catch (error) {
    const reason = (error as Error).message;
    throw new Error(`The driver cannot be built in the cache (${reason}). Set FPGACL_CACHE_DIR to a writable folder.`);
  }
}
