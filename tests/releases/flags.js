import { splatpack } from '../node/cli/support.js';
import { root } from '../support/data.js';

const help = async (...command) => (await splatpack(root, ...command, '--help')).stdout;

/** The flags that each command's help lists. One that takes a value is given as `--flag=1`. */
export async function listFlags() {
  const flags = {};
  for (const [, command] of (await help()).matchAll(/^ {2}splatpack ([a-z]+) /gm)) {
    // A line starts with its flags, such as "-f, --force" or "--width N, --height N", and two spaces end them.
    const listed = [...(await help(command)).matchAll(/^ {2}(-.*?)(?: {2}|$)/gm)].flatMap(([, line]) =>
      line.split(/, (?=-)/),
    );
    flags[command] = listed.map((flag) => flag.replace(/ .*/, '=1'));
  }
  return flags;
}

/** Those of `flags` that a command does not take. A command names the first flag that it cannot take. */
export async function refusedFlags(command, flags) {
  const last = '--never-a-flag';
  const { stderr } = await splatpack(root, command, ...flags, last);
  const named = stderr.split('\n')[0].match(/(?<![\w-])--?[a-z][a-z-]*/g) ?? [];
  if (named.includes(last)) return [];
  // Where no flag is named, the command itself was refused.
  const refused = flags.find((flag) => named.includes(flag.split('=')[0]));
  if (!refused) return flags;
  const others = flags.filter((flag) => flag !== refused);
  return [refused, ...(await refusedFlags(command, others))];
}
