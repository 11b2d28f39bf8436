import { createSplatRenderer } from 'splatpack/webgl2';
import { draw } from './draw.js';
import { exercise } from './exercise.js';

globalThis.run = async (data) => ({
  ...(await exercise(data)),
  covered: await draw(createSplatRenderer, `${data}splats/converted/playbot5.sog`),
});
