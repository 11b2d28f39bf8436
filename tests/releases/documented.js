// What a release told its users: the names in its manual, and the versions of Node and the engines that it accepted.
import { execFileSync } from 'node:child_process';
import { root } from '../support/data.js';

const CONTRIBUTORS_PAGES = ['docs/architecture.md', 'docs/contributing.md'];
const CODE = /^```.*?^```$|`[^`\n]+`/gms;
const MIXED_CASE_WORD = /\b\w*[a-z][A-Z]\w*/g;

const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
const toCamelCase = (word) => word.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());

/**
 * The words in a page's code, and those of its prose that can only be names. A word with hyphens also counts in camel
 * case, since each attribute of the viewer is a property too.
 */
export function namesIn(markdown) {
  const words = (markdown.match(CODE) ?? []).flatMap((code) => code.match(/\w+(-\w+)*/g) ?? []);
  return [...words, ...words.map(toCamelCase), ...(markdown.match(MIXED_CASE_WORD) ?? [])];
}

/** The range of versions that a package.json accepts, for Node and for each peer. */
export const acceptedVersions = ({ engines, peerDependencies }) => ({ ...engines, ...peerDependencies });

export function readDocumented(commit) {
  const read = (path) => git('show', `${commit}:${path}`);
  const pages = git('ls-tree', '--name-only', commit, 'README.md', 'docs/')
    .split('\n')
    .filter((path) => path.endsWith('.md') && !CONTRIBUTORS_PAGES.includes(path));
  return {
    versions: acceptedVersions(JSON.parse(read('package.json'))),
    names: [...new Set(pages.map(read).flatMap(namesIn))].filter((name) => /^\D/.test(name)).sort(),
  };
}
