// Chooses Chromium and its flags for the benchmarks that draw, and finds out whether it has a GPU.
import { fail, findOnPath } from '../../scripts/lib/shell.js';
import { compare } from '../browser/render/page/pictures.js';
import { Page } from './devtools.js';

/** For `parseArgs`. */
export const BROWSER_OPTIONS = {
  flag: { type: 'string', multiple: true, default: [] },
  headed: { type: 'boolean', default: false },
  adapter: { type: 'string' },
};

const ANY_GPU = [
  '--enable-gpu',
  '--ignore-gpu-blocklist',
  '--enable-unsafe-swiftshader',
  '--enable-unsafe-webgpu',
  '--enable-webgpu-developer-features',
];
const SOFTWARE = ['--enable-features=Vulkan', '--use-vulkan=swiftshader', '--use-angle=swiftshader'];
const SOFTWARE_NAMES = /swiftshader|llvmpipe/i;

async function identify(launch, serverUrl) {
  const page = await Page.open(launch, serverUrl);
  try {
    return { version: await page.version(), adapter: await page.call('/tests/bench/gpu.js', 'webGL2Adapter') };
  } finally {
    await page.close();
  }
}

/**
 * `open(url)` gives a page in a new process. `checkAdapter(name)` ends the run unless the name matches `--adapter`,
 * for Chromium falls back to software without a word. The server must have a page at / and our tests at /tests/.
 */
export async function chooseBrowser({ flag, headed, adapter: wanted }, serverUrl) {
  const executable = process.env.CHROME_PATH ?? findOnPath(['google-chrome', 'chromium', 'chromium-browser']);
  if (!executable) fail('No Chromium: set CHROME_PATH.');
  const flags = [...ANY_GPU, ...(headed ? [] : ['--headless']), ...flag];
  const { version, adapter } = await identify({ executable, flags }, serverUrl);
  const isSoftware = !adapter || SOFTWARE_NAMES.test(adapter);
  const checkAdapter = (name) => {
    if (!isSoftware && SOFTWARE_NAMES.test(name)) fail(`WebGL2 has a GPU, but WebGPU draws in software: ${name}`);
    if (wanted && !new RegExp(wanted, 'i').test(name)) fail(`The adapter is ${name}, which does not match ${wanted}.`);
  };
  checkAdapter(adapter);
  const launch = { executable, flags: isSoftware ? [...SOFTWARE, ...flags] : flags };
  return {
    isSoftware,
    description: `${version}, ${isSoftware ? 'no GPU' : adapter}`,
    checkAdapter,
    open: (url, screen) => Page.open(launch, url, screen),
  };
}

/** Compares two pictures that pages have sent as base-64 bytes. */
export const likenessOf = (...pictures) =>
  compare(...pictures.map((text) => ({ data: Float32Array.from(Buffer.from(text, 'base64'), (byte) => byte / 255) })));
