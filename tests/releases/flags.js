import { splatpack } from '../node/cli/support.js';
import { root } from '../support/data.js';

const help = async (...command) => (await splatpack(root, ...command, '--help')).stdout;

/** The flags that each command's help lists. One that takes a value is given as `--flag=1`. */
export async function listFlags() {
  const flags = {};
  for (const [, command] of (await help()).matchAll(/^ {2}splatpack ([a-z]+) /gm)) {
    const listed = (await help(command)).matchAll(/ (--?[a-z][a-z-]*)( [A-Zx]\S*(?= {2}))?/g);
    flags[command] = [...listed].map(([, flag, value]) => (value ? `${flag}=1` : flag));
  }
  return flags;
}
