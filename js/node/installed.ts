// This must stay apart from the code that starts workers. Turbopack follows a path within one file, and would replace
// `new Worker(path)` with a lookup in its own bundle.
import { dirname, join } from 'node:path';

export const KEEP_INSTALLED =
  "Install splatpack beside the server, and keep it out of the server's bundle (in Next.js, with serverExternalPackages).";

/**
 * Returns the path of a file of `dist` in the installed package, if there is one. A server bundler includes our
 * scripts, but often leaves out the files that they refer to.
 */
export function installedFile(...path: string[]): string | undefined {
  // A normal import of `createRequire` would make a bundler try to resolve the package itself.
  const { createRequire } = process.getBuiltinModule('node:module');
  for (const from of [import.meta.url, join(process.cwd(), 'index.js')]) {
    try {
      return join(dirname(createRequire(from).resolve('splatpack/package.json')), 'dist', ...path);
    } catch {
      // The package is not installed in or above that folder.
    }
  }
  return undefined;
}
