import assert from 'node:assert/strict';
import fc from 'fast-check';
import {
  BuildOptionError,
  noteOnIgnoredFlags,
  parseBuildOptions,
  parseCompilerArguments,
} from '#src/compiler/build-options.js';

describe('build options', () => {
  it('reads defines and folders, attached or apart, quoted or bare', () => {
    const options = parseBuildOptions(`-DA -D B=2 -DC=(1<<4)*$x -D"S=a b" -DT=\\"t\\" -I inc -I"my données" -IC:\\sdk`);
    assert.deepEqual(options.defines, ['A', 'B=2', 'C=(1<<4)*$x', 'S=a b', 'T="t"']);
    assert.deepEqual(options.includeFolders, ['inc', 'my données', 'C:\\sdk']);
  });

  it("reads the vendor's two spellings alike", () => {
    const old = parseBuildOptions('--board pac_a10 --no-interleaving default --fp-relaxed --report --profile');
    assert.deepEqual(old, parseBuildOptions('-board=pac_a10 -no-interleaving=default -fp-relaxed -report -profile'));
    assert.equal(old.flags.get('board'), 'pac_a10');
  });

  it('tells libraries from flags that start with -l', () => {
    const { libraries, libraryFolders, flags } = parseBuildOptions('-L . -Llib -l a.aoclib -lb.aoclib -llc-arg=-x');
    assert.deepEqual([libraries, libraryFolders, flags.get('llc-arg')], [['a.aoclib', 'b.aoclib'], ['.', 'lib'], '-x']);
  });

  it('names the flags that change nothing, once', () => {
    const options = parseBuildOptions('-seed=1 -seed=2 --llc-arg -x -fpc -ghdl');
    assert.equal(noteOnIgnoredFlags(options), 'note: -seed, -llc-arg, -ghdl change nothing in fpgacl\n');
    assert.equal(noteOnIgnoredFlags(parseBuildOptions('-fpc')), '');
  });

  it('pins the clock', () => {
    assert.equal(parseBuildOptions('-measured-fmax=146.5').measuredFmaxMHz, 146.5);
    assert.equal(parseBuildOptions('').measuredFmaxMHz, undefined);
  });

  it('separates input files on a command line', () => {
    const { options, inputs } = parseCompilerArguments(['a.cl', '-o', 'out dir/a.aocx', '-v', 'b.cl']);
    assert.deepEqual(inputs, ['a.cl', 'b.cl']);
    assert.equal(options.flags.get('o'), 'out dir/a.aocx');
  });

  for (const [text, message] of [
    ['-cl-bogus', /unknown build option '-cl-bogus'/],
    ['-D', /'-D' needs a value/],
    ['-D=3', /NAME or NAME=VALUE/],
    ['-I -w', /'-I' needs a value/],
    ['-measured-fmax=fast', /a clock in MHz.*not 'fast'/],
    ['-measured-fmax=0', /a clock in MHz/],
    ['-cl-std=CL3.0', /CL2\.0, not 'CL3\.0'/],
    ['-report=yes', /takes no value/],
    ['-I my folder', /'folder' is not a build option/],
    ['-I "open', /never closed/],
  ] as const) {
    it(`refuses ${text}`, () => assert.throws(() => parseBuildOptions(text), { name: 'BuildOptionError', message }));
  }

  it('gives options or its own error for any text', () => {
    const pieces = [
      '-',
      '--',
      '-D',
      '-I',
      '=',
      ' ',
      '"',
      "'",
      '\\',
      '\n',
      '\0',
      'board',
      'measured-fmax',
      '1e9',
      '__proto__',
    ];
    const texts = fc.string({
      unit: fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 2 })),
    });
    const parsesOrRefuses = (text: string) => {
      try {
        const { defines, measuredFmaxMHz = 1 } = parseBuildOptions(text);
        return Number.isFinite(measuredFmaxMHz) && defines.every((define) => !/[\n\0]/.test(define));
      } catch (error) {
        return error instanceof BuildOptionError;
      }
    };
    fc.assert(fc.property(texts, parsesOrRefuses), { seed: 1, numRuns: 3000 });
  });
});
