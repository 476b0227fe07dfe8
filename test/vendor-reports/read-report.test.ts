import assert from 'node:assert/strict';
import { existsSync, truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { interpretReport, PART_NAMES } from '#src/vendor-reports/interpret.js';
import { parseAssignments } from '#src/vendor-reports/literals.js';
import { findReports, partsOfImage, readReport } from '#src/vendor-reports/read-report.js';
import { ReportError } from '#src/vendor-reports/types.js';
import { HEADER, imageOf, OLD_SECTIONS, partsOf, QUARTUS_SUMMARY, SOURCE, scratchFolder, scriptOf } from './samples.js';

describe("reading the vendor's reports", () => {
  const { root, write, project } = scratchFolder();

  it("gives a folder's build, source, loops, units, area and clock", () => {
    const { kernels, sources, ...build } = readReport(project('plain'));
    assert.deepEqual([build.release, build.family, build.board, build.clockMhz], [17.1, 'Arria 10', 'a10gx', 233.33]);
    assert.deepEqual(build.fitted, { alms: 40000, ramBlocks: 250, dsps: 1 });
    assert.deepEqual(sources, [
      { name: 'sum.cl', text: SOURCE },
      { name: 'step.h', text: HEADER },
    ]);
    const [{ style, loops, units, estimate }] = kernels;
    assert.deepEqual([style, estimate], ['single-work-item', { alms: 1940, ramBlocks: 30, dsps: 1 }]);
    assert.deepEqual([loops[0].ii, loops[0].innermost, loops[0].cause], [7, true, 'Data dependency']);
    assert.deepEqual(
      units.map(({ place, kind, widthBytes, cached, writeAck }) => [place?.line, kind, widthBytes, cached, writeAck]),
      [
        [4, 'prefetching', 4, false, undefined],
        [5, 'burst-coalesced', 4, undefined, false],
      ],
    );
  });

  it('takes any path into the folder, and files with CRLF and a BOM', () => {
    const expected = readReport(project('plain'));
    const saved = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
    assert.deepEqual(readReport(project('windows', saved(scriptOf()), saved(QUARTUS_SUMMARY))), expected);
    write('plain/reports/report.html', '');
    for (const inner of ['reports', 'reports/report.html', 'reports/lib/report_data.js'])
      assert.deepEqual(readReport(join(root, 'plain', inner)), expected, inner);
  });

  it('reads the sections of an image', () => {
    const { release, kernels, clockMhz, sources } = readReport(write('old.aocx', imageOf(OLD_SECTIONS)));
    const [{ name, loops, units }] = kernels;
    assert.deepEqual([release, clockMhz, sources.length, name, loops[0].ii], [16.1, 233.33, 2, 'sum', 9]);
    assert.deepEqual([units[0].kind, units[0].aligned, units[0].writeAck], ['burst-coalesced', false, true]);
  });

  it("reads Quartus's figures for each kernel in both of their forms", () => {
    const forms = [
      { columns: ['', 'ALMs', 'FFs', 'RAMs', 'DSPs'], children: [{ name: 'sum', data: [1500.4, 9, 20, 1] }] },
      { nodes: [{ name: 'sum', alm: '1500.4', ram: '20', dsp: '1' }] },
    ];
    for (const quartusFitResourceUsageSummary of forms) {
      const script = scriptOf({ ...partsOf(), quartus: { quartusFitResourceUsageSummary } });
      assert.deepEqual(readReport(project('fitted', script)).kernels[0].fitted, { alms: 1500, ramBlocks: 20, dsps: 1 });
    }
  });

  it('runs nothing', () => {
    const mark = join(root, 'ran');
    const code = `process.getBuiltinModule('fs').writeFileSync(${JSON.stringify(mark)}, '')`;
    assert.throws(
      () => readReport(project('code', `var loopsJSON=${code};`)),
      /loopsJSON in report_data.js is damaged/,
    );
    assert.equal(existsSync(mark), false);
  });

  it('names what is wrong with a path', () => {
    const huge = write('huge/lib/report_data.js', '');
    truncateSync(huge, 65 * 2 ** 20);
    for (const [path, message] of [
      [join(root, 'missing'), /no such file or folder/],
      [join(write('empty/note.txt', ''), '..'), /has no reports\/lib\/report_data.js/],
      [write('text.aocx', 'hello'), /no hardware image/],
      [write('short.aocx', imageOf(OLD_SECTIONS).subarray(0, 700)), /cut short at 700 bytes/],
      [write('emulator.aocx', imageOf({ board: 'EmulatorDevice' })), /no kernel and no clock/],
      [project('cut', scriptOf().slice(0, 300)), /is damaged: a string is never closed/],
      [project('deep', `var mavJSON=${'{"nodes":['.repeat(1e5)}${']}'.repeat(1e5)};`), /nested too deeply/],
      [huge, /limit of 64 MiB/],
    ] as const) {
      assert.throws(() => readReport(path), { name: 'ReportError', message });
    }
  });

  it('finds each build under a folder once', () => {
    project('tree/a');
    for (const image of ['a.aocx', 'b.aoco', 'b.aocx', 'inner/c.aoco']) write(`tree/${image}`, '');
    const found = findReports(join(root, 'tree')).map((path) => relative(join(root, 'tree'), path));
    assert.deepEqual(found, ['a', 'b.aocx', join('inner', 'c.aoco')]);
  });

  describe('with random damage', () => {
    const readsOrRefuses = (read: () => unknown): void => {
      try {
        read();
      } catch (error) {
        if (!(error instanceof ReportError)) throw error;
      }
    };
    const damaged = (bytes: Buffer) =>
      fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 4 }).map((changes) => {
        const copy = Buffer.from(bytes);
        for (const [at, value] of changes) copy[at] = value;
        return copy;
      });
    const settings = { seed: 12, numRuns: 1000 };

    it('reads or refuses a script', () => {
      const read = (bytes: Buffer) => interpretReport({ data: parseAssignments(String(bytes), 'x.js', PART_NAMES) });
      fc.assert(
        fc.property(damaged(Buffer.from(scriptOf())), (bytes) => readsOrRefuses(() => read(bytes))),
        settings,
      );
    });

    it('reads or refuses an image', () => {
      fc.assert(
        fc.property(damaged(imageOf(OLD_SECTIONS)), (bytes) =>
          readsOrRefuses(() => interpretReport(partsOfImage(bytes))),
        ),
        settings,
      );
    });

    it('reads or refuses JSON in which any member has another value', () => {
      const property = fc.property(fc.nat(150), fc.jsonValue({ maxDepth: 2 }), (position, other) => {
        let seen = 0;
        const parts = JSON.parse(JSON.stringify(partsOf()), (key, value) =>
          key && seen++ === position ? other : value,
        );
        readsOrRefuses(() => interpretReport({ data: new Map(Object.entries(parts)) }));
      });
      fc.assert(property, settings);
    });
  });
});
