// The manual's pages, and the code in them: today's, and that of earlier releases.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changelog } from '../../releases/changelog.js';
import { releases } from '../../releases/index.js';
import { root } from '../../support/data.js';

const FENCE = /^```(\w*)\n(.*?)^```$/gms;

export const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)].filter((path) =>
  path.endsWith('.md'),
);

const read = (page) => readFileSync(join(root, page), 'utf8');

/** A page without its blocks of code. */
export const prose = (page) => read(page).replace(FENCE, '');

/** Every block in a language. `line` is that of its first line of code. */
const blocks = (language) =>
  pages.flatMap((page) => {
    const text = read(page);
    return [...text.matchAll(FENCE)]
      .filter((match) => match[1] === language)
      .map(({ 2: code, index }) => ({ page, line: text.slice(0, index).split('\n').length + 1, code }));
  });

/** What an example needs, by what it imports. One with no imports goes on from an example that made a renderer. */
function hostOf(code) {
  const imports = [...code.matchAll(/^import .*? from '(.*?)';$/gms)].map((match) => match[1]);
  if (imports.some((name) => /^splatpack\/(three|playcanvas|babylon)$/.test(name))) return 'engine';
  if (imports.includes('splatpack/webgpu')) return 'webgpu';
  return imports.length === 0 || imports.includes('splatpack/webgl2') ? 'webgl2' : 'node';
}

export const todaysCode = {
  examples: blocks('js'),
  commands: blocks('sh')
    .flatMap(({ page, line, code }) =>
      code.split('\n').map((text, offset) => ({ page, line: line + offset, code: text })),
    )
    .filter(({ code }) => /^npx splatpack (info|convert|publish|render|compare) /.test(code)),
};

/** Today's code of a kind, then whatever a release had that differs. A release's pages are named `COMMIT/PAGE`. */
function withReleased(kind) {
  const released = releases.flatMap(({ name, record }) =>
    record('manual')[kind].map((block) => ({ ...block, page: `${name}/${block.page}`, isReleased: true })),
  );
  const all = [...todaysCode[kind], ...released].map((block) => ({ ...block, id: `${block.page}:${block.line}` }));
  return all.filter((block) => block === all.find(({ code }) => code === block.code));
}

export const examples = withReleased('examples').map((block) => ({ ...block, host: hostOf(block.code) }));
export const commands = withReleased('commands');

/** Today's examples must pass `run`. So must a release's, unless CHANGELOG.md records its break. */
export const checkExample = ({ id, isReleased }, run) => (isReleased ? changelog.assertExample(id, run) : run());
