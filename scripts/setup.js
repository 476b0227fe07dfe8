// Brings a clone up to date: packages, compiled code, the addon. Steps that are not needed are skipped.
// It is plain JavaScript because it has to run before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function readJson(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

function packagesAreInstalled() {
  const { packages } = readJson('package-lock.json');
  const { dependencies, devDependencies } = packages[''];
  return Object.keys({ ...dependencies, ...devDependencies })
    .map((name) => `node_modules/${name}`)
    .every((folder) => readJson(join(folder, 'package.json'))?.version === packages[folder].version);
}

/** Standard output is left to the command that follows the set-up. */
function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', process.stderr, process.stderr] });
  if (status === 0) return;
  console.error(`Set-up failed at '${command}'.`);
  process.exit(1);
}

if (!packagesAreInstalled()) run('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
run('npm run --silent build');
run('node scripts/build-addon.js');
