// Options for tests of what only some systems have. CI is Linux, so none of them skips there.
import { requires } from './data.js';

export const onPosix = requires(process.platform !== 'win32', 'Windows has no file modes, mkfifo or signals');

export const onLinux = requires(process.platform === 'linux', "only Linux caps all of a process's memory");
