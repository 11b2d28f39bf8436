// Keeps two commands from writing a scene into one folder at once, and clears up after one that was killed.
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WriteError } from './problems.js';
import { uniqueName } from './staged-file.js';

/** Matches the name of a lock, a staged file or a scene's copy, and captures the ID of the process that made it. */
const OWN_NAME = /^\.?splatpack-(\d+)-[a-z\d]+(\.lock|\.tmp|\.copy)$/;
/** The folders of a streamed SOG's files. */
const PART_NAME = /^(\d+_\d+|env)$/;

function isOtherLiveProcess(id: number): boolean {
  try {
    // In a container every run may have the same process ID, so our own ID counts as an earlier run.
    return id !== process.pid && process.kill(id, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

const entriesOf = (folder: string) => (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []);

export function expectUnlocked(folder: string): void {
  for (const { name } of entriesOf(folder)) {
    const [, owner, kind] = OWN_NAME.exec(name) ?? [];
    if (kind !== '.lock' || !isOtherLiveProcess(Number(owner))) continue;
    throw new WriteError(
      `Process ${owner} is writing into "${folder}". Wait for it or, if it is not splatpack, delete "${name}" there.`,
    );
  }
}

/**
 * Each command creates its own lock before it looks for others, so two never both proceed. Returns the unlock function.
 */
export function lockFolder(folder: string): () => void {
  const mark = join(folder, `.${uniqueName()}.lock`);
  const unlock = (): void => rmSync(mark, { force: true });
  writeFileSync(mark, '', { flag: 'wx' });
  try {
    expectUnlocked(folder);
    return unlock;
  } catch (error) {
    unlock();
    throw error;
  }
}

/** Removes the temporary files that dead commands left in a folder. Call it after committing this command's files. */
export function removeLeftovers(folder: string): void {
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    const [, owner] = OWN_NAME.exec(entry.name) ?? [];
    if (owner && !isOtherLiveProcess(Number(owner))) rmSync(path, { recursive: true, force: true });
    else if (entry.isDirectory() && PART_NAME.test(entry.name)) removeLeftovers(path);
  }
}
