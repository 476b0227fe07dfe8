import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { cacheFolder, cacheKey } from './cache.js';
import { packagePath } from './package-path.js';

const require = createRequire(import.meta.url);
const OUTPUT = join('build', 'Release', 'timing.node');
const SOURCE_FOLDER = join('native', 'addon');
const LOG_LINES = 12;

/**
 * Loads the addon that npm built. If npm skipped the install script, or the sources have changed since, it is built
 * into the cache, where a read-only package is no obstacle. `FPGACL_ADDON` names another build, such as a sanitized one.
 */
export function loadAddon(): unknown {
  if (process.env.FPGACL_ADDON) return require(process.env.FPGACL_ADDON);
  const sources = ['binding.gyp', ...readdirSync(packagePath(SOURCE_FOLDER)).map((name) => join(SOURCE_FOLDER, name))];
  const installed = statSync(packagePath(OUTPUT), { throwIfNoEntry: false });
  if (installed && sources.every((source) => statSync(packagePath(source)).mtimeMs <= installed.mtimeMs)) {
    return require(packagePath(OUTPUT));
  }

  const key = cacheKey([process.platform, process.arch, ...sources.map((source) => readFileSync(packagePath(source)))]);
  const cached = join(cacheFolder(), 'addon', `${key}.node`);
  try {
    return require(cached);
  } catch {
    // It is missing or damaged.
    build(sources, cached);
    return require(cached);
  }
}

/** Each process builds in a folder of its own and renames the result into place, so parallel builds cannot collide. */
function build(sources: string[], target: string): void {
  mkdirSync(dirname(target), { recursive: true });
  const folder = mkdtempSync(join(dirname(target), 'build-'));
  try {
    for (const source of sources) cpSync(packagePath(source), join(folder, source));
    cpSync(dirname(require.resolve('node-addon-api')), join(folder, 'node_modules', 'node-addon-api'), {
      recursive: true,
    });
    // npm carries node-gyp, and puts it on the PATH of what it runs.
    const result = spawnSync('npm exec --offline --call "node-gyp rebuild --jobs max"', {
      cwd: folder,
      env: { npm_config_nodedir: installedHeaders(), ...process.env },
      shell: true,
      encoding: 'utf8',
    });
    if (result.status !== 0) throw buildFailure(result.error?.message ?? result.stderr);
    renameSync(join(folder, OUTPUT), target);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Where Node's own headers are, if they came with it. Otherwise node-gyp downloads them. */
function installedHeaders(): string | undefined {
  const prefix = dirname(dirname(process.execPath));
  return existsSync(join(prefix, 'include', 'node', 'node_api.h')) ? prefix : undefined;
}

function buildFailure(log: string): Error {
  const lines = log.split('\n').filter((line) => line.trim() && !/^gyp (info|ERR! stack\s+at)/.test(line));
  return new Error(
    "fpgacl's timing addon is not built, and building it failed. It needs python3, make and a C++ compiler. " +
      `With those installed, run:\n\n  npm rebuild fpgacl --ignore-scripts=false\n\n${lines.slice(0, LOG_LINES).join('\n')}`,
  );
}
