import { createSplatRenderer } from 'splatpack/webgl2';
import { convertAll } from './convert.js';
import { draw } from './draw.js';

export const run = async (files) => ({
  converted: await convertAll(files),
  colors: await draw(createSplatRenderer, `${files}scene.sog`),
});
