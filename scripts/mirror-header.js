// node scripts/mirror-header.js HEADER OUTPUT NAME...: writes the named definitions of a C++ header as TypeScript.
// bindings/CMakeLists.txt lists them. Whatever is not of one of these forms stops the build.
//
//   enum Usage { kVertex = 1, … };     Usage = { vertex: 1, … }; if no value is given, USAGE_NAMES = ['vertex', …] too
//   constexpr int kAnyLevel = -1;      ANY_LEVEL = -1
//   struct Span { int64_t offset; … }  readSpan = (next) => ({ offset: next(), … })
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fail } from './lib/shell.js';

const [header, output, ...names] = process.argv.slice(2);
const source = readFileSync(header, 'utf8').replace(/\/\/.*/g, '');

/** @type {(name: string) => string} */
const fieldName = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
/** @type {(name: string) => string} */
const enumeratorName = (name) => name.replace(/^k(.)/, (_, letter) => letter.toLowerCase());
/** @type {(name: string) => string} */
const constantName = (name) =>
  name
    .replace(/^k/, '')
    .replace(/\B[A-Z]/g, '_$&')
    .toUpperCase();

/**
 * Matches each item of a list.
 * @type {(list: string, separator: string, itemPattern: RegExp) => RegExpExecArray[]}
 */
const itemsOf = (list, separator, itemPattern) =>
  list
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean)
    .map((item) => itemPattern.exec(item) ?? fail(`${header}: "${item}" cannot be mirrored in TypeScript.`));

/** @type {(name: string, body: string) => string} */
function mirrorEnum(name, body) {
  const items = itemsOf(body, ',', /^(k\w+)(?: = (0|-?[1-9]\d*))?$/);
  let value = -1;
  const members = items.map(([, enumerator, given]) => {
    value = given === undefined ? value + 1 : Number(given);
    return `${enumeratorName(enumerator)}: ${value}`;
  });
  const values = `export const ${name} = { ${members.join(', ')} } as const;`;
  if (items.some(([, , given]) => given !== undefined)) return values;
  const inOrder = items.map(([, enumerator]) => `'${enumeratorName(enumerator)}'`);
  return `${values}\nexport const ${constantName(name)}_NAMES = [${inOrder.join(', ')}] as const;`;
}

/** @type {(name: string, body: string) => string} */
function mirrorRow(name, body) {
  const fields = itemsOf(body.replace(/enum [^}]*\};/g, ''), ';', /^int64_t (\w+)(?: = \w+)?$/);
  const members = fields.map(([, field]) => `${fieldName(field)}: next()`);
  return `export const read${name} = (next: () => number) => ({ ${members.join(', ')} });`;
}

/** @type {(name: string, value: string) => string} */
const mirrorConstant = (name, value) => `export const ${constantName(name)} = ${value};`;

/** @param {string} name */
function mirror(name) {
  const kinds = [
    { pattern: `\\benum (?:class )?${name}(?: : \\w+)? \\{([^}]*)\\};`, write: mirrorEnum },
    { pattern: `^struct ${name} \\{\\n(.*?)^\\};`, write: mirrorRow },
    { pattern: `\\bconstexpr \\w+ ${name} = (0|-?[1-9]\\d*);`, write: mirrorConstant },
  ];
  const found = kinds.flatMap(({ pattern, write }) =>
    [...source.matchAll(new RegExp(pattern, 'gms'))].map(([, body]) => write(name, body)),
  );
  return found.length === 1 ? found[0] : fail(`${header} has ${found.length} definitions of ${name} to mirror.`);
}

const definitions = names.map(mirror);
mkdirSync(dirname(output), { recursive: true });
writeFileSync(
  output,
  `// Made from the C++ header of this name, by scripts/mirror-header.js.\n${definitions.join('\n')}\n`,
);
