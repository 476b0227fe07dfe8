import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { packagePath } from '../../support/package-path.js';
import type { ReportData } from './data.js';

const RELATIVE_IMPORT = /(?<= from ')\.[^']+(?=';)/g;
const POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'";

function readUplot(file: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${file}`), 'utf8');
}

/** The page's compiled modules by file name, as data URLs. An import map joins them, so no bundler is needed. */
function pageModules(): Record<string, string> {
  const modules: Record<string, string> = {};
  const embed = (name: string, code: string): void => {
    modules[name] = `data:text/javascript;base64,${Buffer.from(code).toString('base64')}`;
  };
  const add = (url: URL): string => {
    const name = basename(url.pathname);
    if (!modules[name])
      embed(
        name,
        readFileSync(url, 'utf8').replaceAll(RELATIVE_IMPORT, (path) => add(new URL(path, url))),
      );
    return name;
  };
  add(new URL('./page/main.js', import.meta.url));
  embed('uplot', `${readUplot('uPlot.iife.min.js')}\nexport default uPlot;`);
  return modules;
}

/** Users' text reaches the page only inside the JSON, where no `<` is left to end the script element. */
export function renderHtml(data: ReportData): string {
  const style = readFileSync(packagePath('src', 'diagnostics', 'report', 'page', 'style.css'), 'utf8');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>fpgacl report</title>
<style>${readUplot('uPlot.min.css')}\n${style}</style>
<body>
<noscript>This report needs JavaScript. It loads nothing from the network.</noscript>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script type="importmap">${JSON.stringify({ imports: pageModules() })}</script>
<script type="module">import 'main.js';</script>
</body>
</html>
`;
}
