import { fileURLToPath } from 'node:url';

/** Imports a package that is installed in this folder. */
export const importPeer = (name) => import(name);

/** The path of a file among those packages. */
export const peerPath = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
