import { lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { cacheKey } from '../../support/cache.js';
import { type SdkLayout, sdkLayout } from './layout.js';

/** Build files split paths at blanks, colons and commas, and take -l, -L and -I for flags even inside a path. */
const PLAIN_PATH = /^(?!.*-[lLI])[\w@+./-]+$/;

/**
 * The SDK under a path that build files can use, if a link can be made. Some read the release from the vendor's
 * layout, `.../19.4/hld`. The path is the same in every run.
 */
export function aliasOf(sdk: SdkLayout, release: string): SdkLayout {
  try {
    const parent = PLAIN_PATH.test(sdk.root) ? `${dirname(sdk.root)}_releases` : privateFolder();
    const alias = join(parent, cacheKey([sdk.root]).slice(0, 16), release.replace(/[^\w.]|\.\./g, '_'), 'hld');
    mkdirSync(dirname(alias), { recursive: true });
    link(sdk.root, alias);
    return sdkLayout(alias);
  } catch {
    return sdk;
  }
}

function link(target: string, path: string): void {
  try {
    symlinkSync(target, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** Its name can be foreseen, so one that another user could have filled is refused. */
function privateFolder(): string {
  const { uid } = userInfo();
  const folder = join(PLAIN_PATH.test(tmpdir()) ? tmpdir() : '/tmp', `fpgacl-sdk-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.uid !== uid || stats.mode & 0o077) throw new Error(`${folder} is not private`);
  return folder;
}
