// What a user's code does with files, wherever it runs. `files` is the URL or path of those of ../scene.js, with a final
// slash. Each step reports digests and numbers for the test to check.
import { convertSplats, inspect, loadGltf, loadSplats } from 'splatpack';

export const TYPES = ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb'];

export const nameOf = (type) => `scene.${type.replace('-', '.')}`;

async function digest(bytes) {
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  return btoa(String.fromCharCode(...hash));
}

async function forEach(names, report) {
  const reports = {};
  for (const name of names) reports[name] = await report(name);
  return reports;
}

const read = (files, options) =>
  forEach(TYPES, async (type) => {
    const { count, color, transformA } = await loadSplats(files + nameOf(type), options);
    return [count, await digest(color), await digest(transformA)];
  });

const write = (files) =>
  forEach(TYPES, async (type) =>
    digest(await new Response(convertSplats(`${files}scene.ply`, { type })).arrayBuffer()),
  );

async function positionsOf(url) {
  const { meshes } = await loadGltf(url);
  return [...meshes[0].primitives[0].attributes.POSITION.array];
}

/** Reads and writes every type, with what any host has. */
export const convert = async (files) => ({
  written: await write(files),
  loaded: await read(files),
  inspected: (await inspect(`${files}scene.sog`)).splats.count,
  positions: await forEach(['sparse', 'draco', 'draco-points'], (name) => positionsOf(`${files}${name}.glb`)),
});

/** The same, and what an edge worker cannot do. */
export const convertAll = async (files) => ({
  ...(await convert(files)),
  inWorker: await read(files, { worker: true }),
  meshopt: await positionsOf(`${files}meshopt.glb`),
});
