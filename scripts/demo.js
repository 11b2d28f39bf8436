// npm start [-- --host --port N]: builds, then serves the demo. npm run build:demo: writes it to web-demo/dist.
import { buildDemo, configFile } from './lib/build-demo.js';
import { buildPackage } from './lib/build-package.js';
import { generateDemoAssets } from './lib/demo-assets.js';
import { runTool } from './lib/shell.js';

const [command, ...viteOptions] = process.argv.slice(2);
await buildPackage();
if (command === 'build') {
  await buildDemo();
  console.log('The demo is in web-demo/dist. Any static host can serve it.');
} else {
  await generateDemoAssets();
  runTool('vite', ['--config', configFile, ...viteOptions]);
}
