// Runs in the page: one visit to a place. The page's <script id="visit"> says which engine, scene, camera and budget.
import { adapterName, finished, timeFrames } from '../gpu.js';
import { countWork, probe, readCanvas, score } from './probe.js';

const visit = JSON.parse(document.getElementById('visit').textContent);
/** An engine has `draw(pose)`, which draws one frame at once, and `isFinal(pose)`, which may wait until it is. */
const opening = import(`./sides/${visit.engine}.js`).then(({ open }) => open(visit));

/** PlayCanvas reviews its levels only in every tenth frame, so a picture must be final for this many frames in a row. */
const FINAL_FRAMES = 12;
/** A moving camera turns by this many degrees a frame: 15° a second at 60 Hz. */
const TURN_DEGREES = 0.25;
/** A picture that is loading is scored at most this often. */
const SAMPLE_MS = 100;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const references = new Map();

async function fetchReference(url) {
  if (!references.has(url)) references.set(url, new Uint8Array(await (await fetch(url)).arrayBuffer()));
  return references.get(url);
}

/** Call it before the line is cut, since requests without an answer then hold all the browser's connections. */
export async function fetchReferences(urls) {
  await Promise.all(urls.map(fetchReference));
}

async function drawAndWait(engine, pose) {
  engine.draw(pose);
  if (probe.gl) await finished(probe);
  await new Promise(requestAnimationFrame);
}

/** Draws until the picture from `pose` is final. */
export async function settle(pose) {
  const engine = await opening;
  for (let final = 0; final < FINAL_FRAMES; final = (await engine.isFinal(pose)) && probe.gl ? final + 1 : 0)
    await drawAndWait(engine, pose);
  const { splats, memory } = probe;
  return { adapter: adapterName(probe), splats, gpuBytes: memory.bytes, peakGpuBytes: memory.peak };
}

export const picture = () => readCanvas().toBase64();

const scoreAgainst = async (url) => score(readCanvas(), await fetchReference(url));

/** The start of the visit, turned about the vertical for a number of frames. */
function rotated(frames) {
  const { eye, target } = visit.start;
  const [x, z] = [target[0] - eye[0], target[2] - eye[2]];
  const [sin, cos] = [Math.sin, Math.cos].map((of) => of((frames * TURN_DEGREES * Math.PI) / 180));
  return { eye, target: [eye[0] + x * cos + z * sin, target[1], eye[2] + z * cos - x * sin] };
}

/** Draws the frames that lead up to frame 0 of a still or a moving camera, and gives the function that draws any frame. */
async function warmUp(isMoving) {
  const engine = await opening;
  const poseAt = (frame) => (isMoving ? rotated(frame) : visit.start);
  for (let frame = -4; frame < 0; frame++) await drawAndWait(engine, poseAt(frame));
  return (frame) => engine.draw(poseAt(frame));
}

/** The work and the error of the frame from the start of the visit, where the camera stands or which it passes. */
export async function weighFrame({ isMoving, reference }) {
  const draw = await warmUp(isMoving);
  return { ...countWork(() => draw(0)), ...(await scoreAgainst(reference)) };
}

/** Mean milliseconds a frame. */
export async function time({ isMoving, frames }) {
  // Presenting the canvas is the browser's work, and not an engine's.
  probe.gl.canvas.style.visibility = 'hidden';
  const draw = await warmUp(isMoving);
  const before = probe.draws;
  const { frameMs } = await timeFrames(probe, frames, draw);
  if (probe.draws - before !== frames) throw new Error(`${frames} frames took ${probe.draws - before} draws.`);
  return frameMs;
}

/** Jumps to `pose`, and scores the picture once every engine has had time to sort for it. The caller has cut the line. */
export async function jump({ pose, reference }) {
  const engine = await opening;
  for (let frame = 0; frame < 8; frame++) await Promise.all([drawAndWait(engine, pose), sleep(50)]);
  return scoreAgainst(reference);
}

/** Scores the picture as it loads, until it is final. Gives the `time` and the `error` of each sample. */
async function watchLoad() {
  const samples = [];
  const reference = await fetchReference(visit.reference);
  let [scored, isOver] = [0, false];
  const ending = Promise.race([settle(visit.start), sleep(visit.patienceMs)]).finally(() => {
    isOver = true;
  });
  while (!isOver || scored < probe.draws) {
    await sleep(samples.length > 0 ? SAMPLE_MS : 10);
    if (scored === probe.draws) continue;
    scored = probe.draws;
    // Reading the canvas while the GPU is at work would hold up the engine's thread.
    await finished(probe);
    samples.push({ time: Date.now(), ...score(readCanvas(), reference) });
    if (isOver) break;
  }
  await ending;
  return samples;
}

// The load is watched from the page's first moment, since the benchmark can call in only once the page has loaded.
const watching = visit.patienceMs && watchLoad();
export const samples = () => watching;
