import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { packagePath } from '#src/support/package-path.js';
import { requires } from '../support/requires.js';
import { type CodeBlock, codeBlocks, consoleSteps, firstMissingLine } from './markdown.js';

const TIMEOUT_MS = 110_000;
const END_OF_STEP = '--- exit status ';

/** A user's project: fpgacl, mocha and sinon are installed, and the examples have been copied in. */
function makeProject(): string {
  const folder = mkdtempSync(join(tmpdir(), 'fpgacl-docs-'));
  const modules = join(folder, 'node_modules');
  mkdirSync(join(modules, '.bin'), { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }\n');
  cpSync(packagePath('host-examples'), join(folder, 'host-examples'), { recursive: true });
  symlinkSync(packagePath(), join(modules, 'fpgacl'));
  for (const name of ['mocha', 'sinon', 'tsx', '.bin/mocha', '.bin/tsx']) {
    symlinkSync(packagePath('node_modules', name), join(modules, name));
  }
  symlinkSync(packagePath('bin', 'fpgacl.js'), join(modules, '.bin', 'fpgacl'));
  return folder;
}

function runScript(folder: string, script: string) {
  const PATH = [join(folder, 'node_modules', '.bin'), process.env.PATH].join(delimiter);
  const options = { cwd: folder, env: { ...process.env, PATH }, timeout: TIMEOUT_MS, maxBuffer: 2 ** 28 };
  return spawnSync('bash', ['-c', `exec 2>&1\n${script}`], { ...options, encoding: 'utf8' });
}

function runProgram(folder: string, { line, text }: CodeBlock): void {
  const file = `example-${line}.ts`;
  writeFileSync(join(folder, file), text);
  const runner = /^\s*(?:describe|it)\(/m.test(text)
    ? `mocha --node-option import=tsx --timeout ${TIMEOUT_MS}`
    : 'node --import tsx';
  const { status, stdout } = runScript(folder, `${runner} ${file}`);
  assert.equal(status, 0, stdout);
}

function runSession(folder: string, { text }: CodeBlock): void {
  const steps = consoleSteps(text);
  const { stdout } = runScript(folder, steps.map(({ command }) => `${command}\necho "${END_OF_STEP}$?"`).join('\n'));
  const pieces = stdout.split(new RegExp(`${END_OF_STEP}(\\d+)\n`));
  for (const [position, { command, shown }] of steps.entries()) {
    const [output, status] = pieces.slice(2 * position);
    assert.equal(status, '0', `'${command}' failed:\n${output}`);
    const missing = firstMissingLine(shown, output);
    assert.equal(missing, undefined, `'${command}' did not print '${missing}':\n${output}`);
  }
}

const pages = ['README.md', ...readdirSync(packagePath('docs')).map((name) => `docs/${name}`)];

for (const page of pages.filter((name) => name.endsWith('.md') && existsSync(packagePath(name)))) {
  describe(`the examples in ${page}`, () => {
    const blocks = codeBlocks(readFileSync(packagePath(page), 'utf8'));
    let folder: string;

    before(() => {
      folder = makeProject();
      for (const { file, text } of blocks) {
        if (file === undefined) continue;
        mkdirSync(dirname(join(folder, file)), { recursive: true });
        writeFileSync(join(folder, file), text);
      }
    });

    after(() => rmSync(folder, { recursive: true, force: true }));

    for (const block of blocks.filter(({ language }) => language === 'ts')) {
      it(`runs the program at line ${block.line}`, () => runProgram(folder, block));
    }

    for (const block of blocks.filter(({ language }) => language === 'console')) {
      it(`runs the commands at line ${block.line}`, function () {
        if (/\bfpgacl run\b/.test(block.text)) requires(this, 'cmake', 'cc');
        if (/^\$ .*\bclinfo\b/m.test(block.text)) requires(this, 'clinfo');
        if (/^\$ .*\b(?:make|cc|gcc|g\+\+|c\+\+) /m.test(block.text)) requires(this, '/usr/include/CL/cl.h');
        runSession(folder, block);
      });
    }
  });
}
