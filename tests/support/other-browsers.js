// How to start the browsers that remote-browser.js drives. Neither may make a request of its own.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { programFolders } from '../../scripts/lib/conda.js';
import { findOnPath } from '../../scripts/lib/shell.js';
import { firefoxPrefix } from '../../scripts/lib/toolchain.js';

const FIREFOX_PREFERENCES = {
  'dom.webgpu.enabled': true,
  'gfx.webgpu.ignore-blocklist': true,
  'webgl.force-enabled': true,
  // With no names resolved, only the test's server can be reached.
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.update.disabledForTesting': true,
  'app.normandy.enabled': false,
  'extensions.update.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'dom.push.connection.enabled': false,
  'browser.region.update.enabled': false,
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'datareporting.usage.uploadEnabled': false,
  'toolkit.telemetry.enabled': false,
  // Nothing may open in front of the test's page.
  'browser.aboutwelcome.enabled': false,
  'browser.preonboarding.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.shell.checkDefaultBrowser': false,
  'browser.startup.homepage_override.mstone': 'ignore',
};

/** The software Vulkan of Debian's Chromium, which gives Firefox WebGPU on a machine without a GPU. */
const SWIFTSHADER = '/usr/lib/chromium/vk_swiftshader_icd.json';

function findFirefox() {
  if (process.env.FIREFOX_PATH) return process.env.FIREFOX_PATH;
  return programFolders(firefoxPrefix())
    .map((path) => findOnPath(['firefox'], { path }))
    .find(Boolean);
}

/** Debian keeps it in /usr/lib/ARCHITECTURE. */
function findMiniBrowser() {
  if (process.env.WEBKIT_PATH) return process.env.WEBKIT_PATH;
  const folders = process.platform === 'linux' ? readdirSync('/usr/lib').filter((name) => /-linux-/.test(name)) : [];
  const places = ['webkit2gtk-4.1', 'webkit2gtk-4.0', 'webkitgtk-6.0'].map((name) => join(name, 'MiniBrowser'));
  return folders.flatMap((folder) => places.map((place) => join('/usr/lib', folder, place))).find(existsSync);
}

const hasDisplay = () => process.platform !== 'linux' || findOnPath(['Xvfb']);

/** `prepare(profile, url)` fills an empty folder, and gives the command that opens `url`. */
export const OTHER_BROWSERS = {
  firefox: {
    backEnds: ['webgl2', 'webgpu'],
    isInstalled: () => hasDisplay() && findFirefox(),
    hint: 'no Firefox, or no Xvfb to run it in: install xvfb, or set FIREFOX_PATH',
    prepare(profile, url) {
      const lines = Object.entries(FIREFOX_PREFERENCES).map(
        ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`,
      );
      writeFileSync(join(profile, 'user.js'), lines.join('\n'));
      const env = { MOZ_CRASHREPORTER_DISABLE: '1', ...(existsSync(SWIFTSHADER) && { VK_ICD_FILENAMES: SWIFTSHADER }) };
      return { program: findFirefox(), args: ['--no-remote', '--profile', profile, url], env };
    },
  },
  webkit: {
    backEnds: ['webgl2'],
    isInstalled: () => hasDisplay() && findMiniBrowser(),
    hint: "no WebKitGTK, or no Xvfb to run it in: install webkit2gtk-driver and xvfb, or set WEBKIT_PATH to WebKit's MiniBrowser",
    prepare: (_, url) => ({ program: findMiniBrowser(), args: [url], env: { NO_AT_BRIDGE: '1' } }),
  },
};
