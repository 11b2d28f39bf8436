// npm run build:native: builds the C++ API and the native tool, build/tools/splatpack.
import { buildTargets } from './lib/cmake.js';

buildTargets('tools', ['all']);
