import { readFileSync } from 'node:fs';
import { packagePath } from '../../support/package-path.js';
import type { ReportData } from './data.js';

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

/** `scripts/bundle-page.js` makes these from `page/`, as part of `npm run build`. */
function bundled(name: string): string {
  return readFileSync(packagePath('dist', 'page', name), 'utf8');
}

/** Users' text reaches the page only inside the JSON, where no `<` is left to end the script element. */
export function renderHtml(data: ReportData): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>fpgacl report</title>
<style>${bundled('style.css')}</style>
<body>
<noscript>This report needs JavaScript. It loads nothing from the network.</noscript>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script type="module">${bundled('main.js')}</script>
</body>
</html>
`;
}
