#!/usr/bin/env node
import { readFile } from 'node:fs/promises';
import { AssetError, describe } from '../runtime/errors.js';
import { UsageError } from './arguments.js';
import { withFlagNames } from './flag-names.js';
import { COMMAND_HELP, HELP } from './help.js';
import { printable, warn } from './terminal.js';

const [FAILED, MISUSED] = [1, 2];

/** Each gives the exit code. */
const COMMANDS: Record<keyof typeof COMMAND_HELP, () => Promise<{ run(args: string[]): Promise<number> }>> = {
  info: () => import('./info.js'),
  convert: () => import('./convert.js'),
  publish: () => import('./publish.js'),
  render: () => import('./render.js'),
  compare: () => import('./compare.js'),
  view: () => import('./view.js'),
};

const isCommand = (name: string | undefined): name is keyof typeof COMMANDS => Object.hasOwn(COMMANDS, name ?? '');

async function main(all: string[]): Promise<number> {
  const [name, ...args] = all;
  const flags = all.slice(0, all.includes('--') ? all.indexOf('--') : undefined);
  if (name === 'help' || flags.includes('--help') || flags.includes('-h')) {
    const topic = flags.find(isCommand);
    console.log(topic ? COMMAND_HELP[topic] : HELP);
    return 0;
  }
  if (name === '--version' || name === '-v') {
    console.log(JSON.parse(await readFile(new URL('../../package.json', import.meta.url), 'utf8')).version);
    return 0;
  }
  if (name === undefined) {
    console.error(HELP);
    return MISUSED;
  }
  if (!isCommand(name))
    throw new UsageError(`"${name}" is not a command. They are info, convert, publish, render, compare and view.`);
  return (await COMMANDS[name]()).run(args);
}

// A reader such as `head` may close the pipe early, which changes nothing about how the command went.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.exit(FAILED);
});

const args = process.argv.slice(2);
process.exitCode = await main(args).catch((error) => {
  // The library gives a TypeError for a wrong option.
  const isMisuse = error instanceof UsageError || error instanceof TypeError;
  if (error instanceof AssetError) warn(error, 'error');
  else
    console.error(`error: ${printable(error instanceof TypeError ? withFlagNames(error.message) : describe(error))}`);
  if (isMisuse) console.error(`See "splatpack ${isCommand(args[0]) ? `${args[0]} ` : ''}--help".`);
  return isMisuse ? MISUSED : FAILED;
});
