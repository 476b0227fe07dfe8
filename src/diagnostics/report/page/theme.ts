import { button } from './dom.js';

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** Follows the system's theme, and gives a button that overrides it. A canvas keeps its colours until `redraw`. */
export function themeButton(redraw: () => void): HTMLElement {
  const { dataset } = document.documentElement;
  const set = (dark: boolean): void => {
    dataset.theme = dark ? 'dark' : 'light';
    toggle.textContent = dark ? 'Light' : 'Dark';
    redraw();
  };
  const toggle = button('', () => set(dataset.theme !== 'dark'));
  systemIsDark.addEventListener('change', () => set(systemIsDark.matches));
  set(systemIsDark.matches);
  return toggle;
}
