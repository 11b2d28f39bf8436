import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.js';

/** What marks a template as shader code. */
const MARK = /\/\* (glsl|wgsl) \*\/ $/;

/**
 * Lines stay lines, so that a caller can put a preprocessor directive before or after the code.
 * @param {string} text
 */
const strip = (text) =>
  text
    .replace(/ *\/\/.*/g, '')
    .replace(/\s*\n\s*/g, '\n')
    .replace(/(?<=[,;{]) /g, '');

/** Takes comments and indentation out of the shaders in dist/render. A user's minifier cannot, as they are text to it. */
export async function stripShaders() {
  const [{ parseAst }, { Visitor }] = await Promise.all([import('rolldown/parseAst'), import('rolldown/utils')]);
  const folder = join(root, 'dist/render');
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.js'),
  )) {
    let code = readFileSync(join(folder, name), 'utf8');
    /** @type {{ start: number, end: number }[]} */
    const texts = [];
    new Visitor({
      TemplateLiteral({ start, quasis }) {
        if (MARK.test(code.slice(0, start))) texts.push(...quasis);
      },
    }).visit(parseAst(code));
    for (const { start, end } of texts.sort((a, b) => b.start - a.start)) {
      code = code.slice(0, start) + strip(code.slice(start, end)) + code.slice(end);
    }
    if (texts.length > 0) writeFileSync(join(folder, name), code);
  }
}
