/** The element with this id, which the page must have and which must be of this type. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} with the id "${id}".`);
  return element;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function formatBytes(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(0)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const formatBytesEach = (bytes: number, count: number): string =>
  count > 0 ? `${(bytes / count).toFixed(1)} bytes` : '–';

/** Fills a `<dl class="stats">`. */
export function showStats(list: HTMLElement, stats: Record<string, string>): void {
  list.replaceChildren(
    ...Object.entries(stats).flatMap(([name, value]) => [make('dt', {}, name), make('dd', {}, value)]),
  );
}
