// Bundles the report's page into the one script and one style sheet that every report embeds.
import { readFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

const PAGE = 'src/diagnostics/report/page';

buildSync({
  entryPoints: [`${PAGE}/main.ts`, `${PAGE}/style.css`],
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  target: 'es2023',
  banner: { js: `/*! Includes uPlot.\n${readFileSync('node_modules/uplot/LICENSE', 'utf8')}*/` },
});
