import { buildPackage } from './lib/build-package.js';

await buildPackage();
