import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { cacheFolder, cacheKey } from './cache.js';
import { Draft } from './draft.js';
import { packagePath } from './package-path.js';

const require = createRequire(import.meta.url);
const SOURCE_FOLDER = join('native', 'addon');
const LOG_LINES = 30;

/** Where the install script puts the addon. */
export const INSTALL_FOLDER = packagePath('build');

/**
 * Loads the timing addon, whose file is named by a hash of its sources. If the install script has not left one, it is
 * built into `folder`. `FPGACL_ADDON` names another build, such as a sanitized one.
 */
export function loadAddon(folder = resolve(cacheFolder(), 'addon')): unknown {
  if (process.env.FPGACL_ADDON) return require(resolve(process.env.FPGACL_ADDON));
  const sources = sourceFiles();
  const contents = sources.flatMap((source) => [source, readFileSync(packagePath(source))]);
  const name = `${cacheKey([process.platform, process.arch, ...contents])}.node`;
  for (const candidate of [INSTALL_FOLDER, folder]) {
    try {
      return require(join(candidate, name));
    } catch {
      // It is missing or damaged.
    }
  }
  build(sources, join(folder, name));
  return require(join(folder, name));
}

function sourceFiles(): string[] {
  const names = readdirSync(packagePath(SOURCE_FOLDER), { recursive: true, encoding: 'utf8' });
  const paths = names.sort().map((name) => join(SOURCE_FOLDER, name));
  return ['binding.gyp', ...paths.filter((path) => statSync(packagePath(path)).isFile())];
}

function build(sources: string[], target: string): void {
  const draft = new Draft(target);
  try {
    for (const source of sources) cpSync(packagePath(source), draft.path(source));
    cpSync(dirname(require.resolve('node-addon-api')), draft.path('node_modules', 'node-addon-api'), {
      recursive: true,
    });
    // npm carries node-gyp, and puts it on the PATH of what it runs.
    const result = spawnSync('npm exec --offline --call "node-gyp rebuild --jobs max"', {
      cwd: draft.folder,
      env: { npm_config_nodedir: installedHeaders(), ...process.env },
      shell: true,
      encoding: 'utf8',
    });
    if (result.status !== 0) throw buildFailure(result.error?.message ?? result.stderr);
    draft.publish('build', 'Release', 'timing.node');
  } finally {
    draft.discard();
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
    `fpgacl could not build its timing addon. Install python3, make and a C++ compiler, and try again:

  Debian, Ubuntu:  sudo apt-get install build-essential python3
  macOS:           xcode-select --install
  Windows:         Python, and Visual Studio's "Desktop development with C++"

${lines.slice(0, LOG_LINES).join('\n')}`,
  );
}
