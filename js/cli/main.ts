#!/usr/bin/env node
import { readFile } from 'node:fs/promises';
import { expectArgument } from '../runtime/errors.js';
import { Arguments } from './arguments.js';
import { COMMANDS, commandHelp, mainHelp } from './commands.js';
import { failureOf, formatProblem } from './problems.js';
import { printableJson } from './terminal.js';

const [FAILED, MISUSED] = [1, 2];

const isCommand = (word: string | undefined): boolean => Object.hasOwn(COMMANDS, word ?? '');

const words = process.argv.slice(2);
const [name, ...line] = words;
/** After "--", every word is a file. */
const leadingWords = words.slice(0, words.includes('--') ? words.indexOf('--') : undefined);

async function main(): Promise<number> {
  if (name === 'help' || leadingWords.includes('--help') || leadingWords.includes('-h')) {
    const topic = leadingWords.find(isCommand);
    console.log(topic ? commandHelp(topic) : mainHelp());
    return 0;
  }
  if (name === '--version' || name === '-v') {
    console.log(JSON.parse(await readFile(new URL('../../package.json', import.meta.url), 'utf8')).version);
    return 0;
  }
  if (name === undefined) {
    console.error(mainHelp());
    return MISUSED;
  }
  expectArgument(isCommand(name), `"${name}" is not a command. The commands are ${Object.keys(COMMANDS).join(', ')}.`);
  const args = new Arguments(line, COMMANDS[name].groups);
  return (await COMMANDS[name].load()).run(args);
}

// A reader such as `head` may close the pipe early, which is not a failure of the command.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.exit(FAILED);
});

process.exitCode = await main().catch((thrown) => {
  const error = failureOf(thrown, isCommand(name) ? COMMANDS[name].groups.flatMap(({ flags }) => flags) : []);
  console.error(formatProblem(error, 'error'));
  if (name === 'convert' && leadingWords.includes('--json')) console.log(printableJson({ error }));
  if (error.code !== 'invalid-option') return FAILED;
  console.error(`See "splatpack ${isCommand(name) ? `${name} ` : ''}--help".`);
  return MISUSED;
});
