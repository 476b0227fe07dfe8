import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { type Browser, launch, type Page } from 'puppeteer-core';
import { formatDuration } from '#src/support/format.js';
import { findProgram, requires } from '../../support/requires.js';
import { scratchPaths } from '../host.js';
import { LONG_NAME, MARKUP, RUNS } from './runs.js';

const BROWSERS = {
  chromium: {
    browser: 'chrome',
    args: ['--no-sandbox', '--disable-gpu', '--disable-quic', '--disable-component-update'],
  },
  'firefox-esr': { browser: 'firefox' },
};
const WINDOW = { width: 1100, height: 640 };

describe('the HTML report', () => {
  const scratch = scratchPaths();
  const written = new Map();

  for (const [program, options] of Object.entries(BROWSERS)) {
    describe(`in ${program}`, () => {
      let browser: Browser;
      let page: Page;
      let problems: string[];

      before(async function () {
        requires(this, program);
        browser = await launch({
          ...options,
          executablePath: findProgram(program),
          defaultViewport: WINDOW,
          timeout: 100_000,
        });
        page = await browser.newPage();
        page.setDefaultTimeout(100_000);
        page.on('pageerror', (error) => problems.push(error.message));
        page.on('console', (message) => problems.push(message.text()));
        page.on('request', (request) => /^(file|data|about):/.test(request.url()) || problems.push(request.url()));
      });
      after(() => browser?.close());
      beforeEach(() => {
        problems = [];
      });
      afterEach(() => assert.deepEqual(problems, []));

      const settle = () =>
        page.evaluate(
          'new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))',
        );
      async function open(run, hash = '') {
        if (!written.has(run)) written.set(run, RUNS[run](scratch(`${run}.html`)));
        await page.goto('about:blank');
        await page.goto(pathToFileURL(scratch(`${run}.html`)).href + hash);
        await settle();
        return written.get(run);
      }
      // biome-ignore lint/performance/useDomNodeTextContent: the tests are about what is rendered.
      const texts = (selector) => page.$$eval(selector, (all) => all.map((shown) => shown.innerText));
      const text = async (selector) => (await texts(selector)).join('\n');
      const boxOf = (selector) => page.$eval(selector, (shown) => shown.getBoundingClientRect().toJSON());
      const click = async (selector) => {
        await page.click(selector);
        await settle();
      };
      const nameOf = (track) => `.track-name[title^="${track}"]`;
      const pointAt = async (across, track) => {
        const [plot, name] = [await boxOf('.u-over'), await boxOf(nameOf(track))];
        await page.mouse.move(Math.round(plot.x + plot.width * across), Math.round(name.y + name.height / 2));
        await settle();
      };
      const viewNs = async () => {
        const [, value, unit] = /Showing ([\d.]+) (\w+)/.exec(await text('.view'));
        return value * 1000 ** ['ns', 'us', 'ms', 's'].indexOf(unit);
      };
      /** How many pixels of the canvas, level with a track's name, have each of the style sheet's colours. */
      const coloursOf = (track, names) =>
        page.$eval(
          nameOf(track),
          (name, colours) => {
            const canvas = name.parentElement.querySelector('canvas');
            const copy = new OffscreenCanvas(canvas.width, name.offsetHeight).getContext('2d');
            copy.drawImage(canvas, 0, -name.offsetTop);
            const { data } = copy.getImageData(0, 0, canvas.width, name.offsetHeight);
            return colours.map((colour) => {
              const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${colour}`).trim();
              const rgb = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
              return data.filter(
                (_, at) =>
                  at % 4 === 0 && data[at + 3] > 200 && rgb.every((part, k) => Math.abs(data[at + k] - part) < 12),
              ).length;
            });
          },
          names,
        );

      it('shows the attributes, resources and a roofline, and findings at their lines of the .ts and .cl files', async () => {
        await open('healthy');
        assert.match(await text('main'), /num_compute_units\s+4\s+1\s+1\s+4\s+1\s.*the chip has\s+427,200/s);
        assert.equal((await texts('.roofline canvas')).length, 1);
        assert.match(await text('.finding'), /idle-compute-units.*host\.ts:\d+.*diagnostics\/kernels\.cl:\d+/s);
        assert.match(await text('.finding .marked'), /clEnqueueNDRangeKernel.*kernel void ungrouped/s);
      });

      it('keeps a tooltip at the edge inside the window, with the times of the axis', async () => {
        const { lastEndNs } = await open('healthy');
        await page.$eval(nameOf('queue'), (name) => name.scrollIntoView({ block: 'end' }));
        await pointAt(0.995, 'host');
        const { left, top, right, bottom } = await boxOf('.tooltip');
        assert.ok(left >= 0 && top >= 0 && right <= WINDOW.width && bottom <= WINDOW.height && right - left > 100);
        const [, end, unit] = /END\s+([\d.]+) (us|ms)/.exec(await text('.tooltip'));
        assert.equal(Math.round(end * (unit === 'us' ? 1e3 : 1e6)), lastEndNs);
      });

      it('puts the stalled channel first', async () => {
        await open('troubles');
        assert.match(await text('.answer'), /^Kernel slow sets the pace\s+Channel samples is full.*stalls feed/);
        assert.ok((await boxOf('.answer')).top < 150);
      });

      it("gives the reason for a deadlock and an overrun, and the kernel's line", async () => {
        await open('troubles', '#2');
        assert.match(await text('.answer'), /The run deadlocked\s+Likely cause: feed.*never enqueued/);
        assert.match(await text('.finding.error .marked'), /read_channel_intel/);
        assert.match(await text('main'), /Kernel slow\s+[^\n]*1 launch failed/);
        await open('troubles', '#3');
        assert.match(await text('.answer'), /A kernel failed\s+.*overrun/);
        assert.match(await text('.finding.error .marked'), /out\[1\] = 1/);
      });

      it('says why a build fails or does not fit, with the resources', async () => {
        await open('troubles', '#4');
        assert.match(await text('.answer'), /does not build.*undeclared identifier 'missing'/s);
        assert.match(await text('.excerpt .marked'), /\*out = missing/);
        await open('troubles', '#5');
        assert.match(await text('.answer'), /does not fit.*DSP/s);
        assert.match(await text('main'), /the chip has.*in use.*1,079%/s);
      });

      it('totals a run that is longer than its history, and zooms from all of it down to one event', async () => {
        const { totalNs } = await open('long');
        assert.match(await text('.figures'), new RegExp(`^${formatDuration(totalNs)}.*200,000\\s+commands`, 's'));
        assert.match(await text('.notice'), /leaves out 68,928 commands/);
        const whole = await viewNs();
        await page.$eval('.timeline', (timeline) => timeline.scrollIntoView());
        await pointAt(0.4, 'queue');
        await page.mouse.down();
        await pointAt(0.42, 'queue');
        await page.mouse.up();
        await settle();
        assert.ok((await viewNs()) < whole / 20);
        for (let step = 0; step < 6; step++) await click('::-p-text(Zoom in)');
        assert.ok((await viewNs()) < 100_000);
        await click('::-p-text(Show all)');
        assert.equal(await viewNs(), whole);
      });

      it('colours bars that are narrower than a pixel by their share of the time', async () => {
        const { transferShare } = await open('dense');
        const [write, kernel] = await coloursOf('queue', ['write', 'kernel']);
        assert.ok(
          transferShare > 0.7 && Math.abs(write / (write + kernel) - transferShare) < 0.08,
          `${write} and ${kernel}`,
        );
        assert.match(await text('.answer'), /^Transfers/);
      });

      it('zooms smoothly under a pinch, down to a floor', async () => {
        await open('dense');
        const pinch = async (events) => {
          await page.$eval(
            '.u-over',
            (plot, count) => {
              for (let event = 0; event < count; event++)
                plot.dispatchEvent(
                  new WheelEvent('wheel', { deltaY: -2, ctrlKey: true, clientX: 700, cancelable: true }),
                );
            },
            events,
          );
          await settle();
          return viewNs();
        };
        const [whole, nearer, floor] = [await viewNs(), await pinch(5), await pinch(2000)];
        assert.ok(nearer < 0.95 * whole && nearer > 0.8 * whole);
        assert.ok(floor >= 1000 && floor <= 20_000);
        assert.equal(await pinch(100), floor);
      });

      it('redraws in the colours of the other theme', async () => {
        await open('dense');
        const ink = () => page.$eval('.track-name', (name) => getComputedStyle(name).color);
        const [[light], lightInk] = [await coloursOf('queue', ['write']), await ink()];
        if (program === 'chromium') await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'dark' }]);
        else await page.click('header button');
        await settle();
        assert.notEqual(await ink(), lightInk);
        assert.ok(light > 1000 && (await coloursOf('queue', ['write']))[0] > 0.9 * light);
        if (program === 'chromium') await page.emulateMediaFeatures([]);
      });

      it('gives kernels of one name in two programs each a card, tracks and its own source', async () => {
        await open('twins');
        const [titles, tracks] = [
          await text('.card h2'),
          await page.$$eval('.track-name', (all) => all.map(({ title }) => title)),
        ];
        for (const name of ['add (program 1)', 'add (program 2)'])
          assert.ok(titles.includes(`Kernel ${name}`) && tracks.includes(`${name}, unit 1`), name);
        const marked = await text('.finding .marked');
        assert.match(marked, /^2\s+kernel void add.* = 0;/m);
        assert.match(marked, /^7\s+kernel void add.* = 5;/m);
      });

      it("keeps the unit's number of a long name in sight", async () => {
        await open('twins');
        const end = `${nameOf(`${LONG_NAME}, unit 1`)} span:last-child`;
        assert.match(await text(end), /unit 1$/);
        assert.ok((await boxOf(end)).right <= (await boxOf('.u-over')).left);
      });

      it("draws every group of a GPU's dispatch", async () => {
        await open('gpu');
        const { tracks } = await page.$eval(
          '#data',
          ({ textContent }) => JSON.parse(textContent).runs[0].cards[0].dispatch.timeline,
        );
        assert.equal(tracks.flatMap(({ spans }) => spans).filter(([, start, end]) => end > start).length, 552);
        assert.ok((await coloursOf('compute unit 0', ['groups']))[0] > 1000);
      });

      it("puts a sweep's fastest variant first, opens a variant from its row, and stays there on a reload", async () => {
        await open('sweep');
        assert.match(await text('.answer'), /^Fastest: SIMD 4, Units 1,/);
        await click('tbody tr:nth-child(2) td:last-child');
        await page.reload();
        await settle();
        assert.equal(await text('[aria-current=page]'), 'SIMD 1, Units 64');
        assert.match(await text('.answer'), /does not fit/);
        await click('nav a[href="#1"]');
        await click('nav a[href="#1/timeline"]');
        assert.ok((await boxOf('.timeline')).top < WINDOW.height && (await page.evaluate('scrollY')) > 0);
      });

      it('keeps users’ names and source as text', async () => {
        await open('markup');
        assert.deepEqual([await page.title(), await text('td')], [MARKUP, MARKUP]);
        await click('nav a[href="#2"]');
        assert.ok((await text('.finding .marked')).endsWith(MARKUP));
        assert.deepEqual(await texts('img'), []);
      });
    });
  }
});
