type Child = Node | string | undefined;

/** Strings become text nodes, never markup. */
export function element(tag: string, className: string, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== undefined));
  return made;
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return element('section', 'card', element('h2', '', title), ...children);
}

export function link(href: string, text: string, className = ''): HTMLElement {
  return Object.assign(element('a', className, text), { href, title: text });
}

export function button(text: string, onClick: () => void): HTMLElement {
  const made = element('button', '', text);
  made.addEventListener('click', onClick);
  return made;
}

/** A colour from the style sheet, for drawing on a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
