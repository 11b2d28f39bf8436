// Runs a function of views.js in a process of its own, and prints the result as JSON.
//   node draw.js SCENE                     saves the pictures of the input
//   node draw.js SCENE FILE [--plateau]    scores a file against them
import { sceneNamed } from './scenes.js';
import { saveViews, scoreFile } from './views.js';

const [id, path, plateau] = process.argv.slice(2);
const scene = sceneNamed(id);
console.log(JSON.stringify(path ? await scoreFile(scene, path, Boolean(plateau)) : await saveViews(scene)));
