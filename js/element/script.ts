// The entry of dist/splat-viewer.js, which is the script of a published site too.
import { fetchAndCompile } from '../runtime/compile.js';
import { platform } from '../runtime/platform.js';
import { isDenial } from '../runtime/retry.js';

export * from './index.js';

// Some hosts serve only the file types that they know. For those, a site has a copy of each module that ends in ".bin".
platform.compile = (_, url) =>
  fetchAndCompile(url).catch((error) => {
    if (!isDenial(error.status)) throw error;
    return fetchAndCompile(`${url}.bin`).catch(() => Promise.reject(error));
  });
