import { dirname, join } from 'node:path';

export const KEEP_INSTALLED =
  "Install splatpack beside the server, and keep it out of the server's bundle (in Next.js, with serverExternalPackages).";

/**
 * The path of a file of `dist` in the installed package, if there is one. A bundler for a server takes our scripts, and
 * often leaves behind the files that they name.
 */
export function installedFile(...path: string[]): string | undefined {
  // Imported in the usual way, it would make a bundler look for the package itself.
  const { createRequire } = process.getBuiltinModule('node:module');
  for (const from of [import.meta.url, join(process.cwd(), 'index.js')]) {
    try {
      return join(dirname(createRequire(from).resolve('splatpack/package.json')), 'dist', ...path);
    } catch {
      // It is not installed above that place.
    }
  }
  return undefined;
}
