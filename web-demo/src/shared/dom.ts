/** The element with this id, which the page must have and which must be of this type. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} with the id "${id}".`);
  return element;
}

export function formatBytes(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(0)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const formatBytesEach = (bytes: number, count: number): string =>
  count > 0 ? `${(bytes / count).toFixed(1)} bytes` : '–';

/** Fills a `<dl class="stats">`. */
export function showStats(list: HTMLElement, stats: Record<string, string>): void {
  const cell = (tag: string, textContent: string): Node => Object.assign(document.createElement(tag), { textContent });
  list.replaceChildren(...Object.entries(stats).flatMap(([name, value]) => [cell('dt', name), cell('dd', value)]));
}

/** On a phone the panel would cover the picture, so it starts folded. */
export function foldPanelOnPhones(): void {
  if (matchMedia('(max-width: 700px)').matches) document.querySelector('.panel')?.removeAttribute('open');
}
