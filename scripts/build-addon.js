// Builds the timing addon ahead of its first use: into the package under --install, and otherwise into the cache.
import { existsSync } from 'node:fs';

const loader = new URL('../dist/src/support/addon-loader.js', import.meta.url);

// In a fresh clone npm runs the install script before anything is compiled. The first use then builds the addon.
if (existsSync(loader)) {
  const { INSTALL_FOLDER, loadAddon } = await import(loader);
  try {
    loadAddon(process.argv.includes('--install') ? INSTALL_FOLDER : undefined);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
