import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.js';

/** What marks a template as shader code. */
const MARK = /\/\* (glsl|wgsl) \*\/ $/;

/** A space with punctuation on one side, unless that would join two operators, as in `a - -b` or `vec4<f32> = v`. */
const NEEDLESS_SPACE = /(?<=[(){},;:]) | (?=[(){}])|(?<=[\w)\]]) (?=[-+*/%=<>&|?:!^])|(?<=[-+*/%=<>&|?^]) (?=\w)/g;

/**
 * The first and last line breaks stay, so that a caller can put a preprocessor directive before or after the code. So do
 * those round a directive of our own, and those beside a `${…}`, which may be a user's code.
 * @param {string} text
 */
const strip = (text) =>
  text
    .replace(/ *\/\/.*/g, '')
    .replace(/\s*\n\s*/g, '\n')
    .replace(NEEDLESS_SPACE, '')
    .replace(/(?<=\b\d+\.)0\b|\b0(?=\.0*[1-9])/g, '')
    .replace(/(?<=[;{},])\n(?=[\w}@])/g, '');

/** Takes comments, needless white space and needless zeros out of the shaders in dist/render. A user's minifier cannot, as they are text to it. */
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
