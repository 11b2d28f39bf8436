import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { buildTargets } from '../../scripts/lib/cmake.js';
import { toolchain } from '../../scripts/lib/toolchain.js';

/**
 * The tests of the native API and tool use the build under the sanitizers, which the C++ tests have made already. The
 * slow suite runs them again on the optimised one, which finds its dependencies as a user without npm does.
 */
export const nativeKind = process.env.SPLATPACK_NATIVE ?? 'native';

/** Builds the native tool, and gives a function that runs it in a folder. */
export function nativeTool(cwd) {
  const tool = join(buildTargets(nativeKind, ['splatpack_tool']), 'splatpack');
  const { env } = toolchain();
  return (...args) =>
    new Promise((resolve) => {
      execFile(tool, args, { cwd, env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? error?.signal ?? 0, stdout, stderr }),
      );
    });
}
