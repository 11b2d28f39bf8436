// Select with a lasso, hide, undo, and save what is left.
import { convertSplats } from 'splatpack';
import { explain } from 'splatpack/viewer';

const url = new URLSearchParams(location.search).get('url') ?? '../../web-demo/public/generated/island.compressed.ply';
const [viewer, overlay, outline, output] = ['splat-viewer', 'svg', 'polygon', 'output'].map((tag) =>
  document.querySelector(tag),
);

/** Each step is some splats, and the state that they had before it. */
const history = [];
let camera;
let corners = [];

async function change(indices, from, to) {
  await viewer.placement.setState(indices, to);
  if (indices.length > 0) history.push([indices, from]);
  await showCounts();
}

async function showCounts() {
  const [selected, hidden] = await Promise.all(
    ['selected', 'hidden'].map((state) => viewer.placement.select({ state })),
  );
  output.value = `${selected.length} selected, ${hidden.length} hidden`;
}

async function selectInLasso() {
  // The camera counts the canvas's pixels, and the pointer those of CSS.
  const density = camera.width / viewer.clientWidth;
  const polygon = corners.flat().map((value) => value * density);
  const already = new Set(await viewer.placement.select({ state: 'selected' }));
  const indices = await viewer.placement.select({ camera, polygon });
  await change(
    indices.filter((index) => !already.has(index)),
    'normal',
    'selected',
  );
}

/** From the file, not from the GPU, so that nothing is lost to its layout. */
async function save() {
  const drop = await viewer.placement.select({ state: 'hidden' });
  // Not through a Response, which would replace the stream's error with "Failed to fetch".
  const chunks = [];
  await convertSplats(url, { type: 'ply', drop }).pipeTo(new WritableStream({ write: (chunk) => chunks.push(chunk) }));
  const href = URL.createObjectURL(new Blob(chunks));
  Object.assign(document.createElement('a'), { href, download: 'edited.ply' }).click();
}

viewer.addEventListener('draw', ({ detail }) => {
  camera = detail.camera;
});
addEventListener('unhandledrejection', ({ reason }) => {
  output.value = explain(reason);
});
viewer.src = url;
await viewer.loaded;
if (viewer.renderer.stats.streaming) {
  output.value = 'A streamed scene cannot be edited. Make one file of it with "npx splatpack convert", and open that.';
  for (const control of document.querySelectorAll('input, button')) control.disabled = true;
} else {
  await showCounts();
}

overlay.onpointerdown = ({ pointerId, offsetX, offsetY }) => {
  overlay.setPointerCapture(pointerId);
  corners = [[offsetX, offsetY]];
};
overlay.onpointermove = ({ pointerId, offsetX, offsetY }) => {
  if (overlay.hasPointerCapture(pointerId)) corners.push([offsetX, offsetY]);
  outline.setAttribute('points', corners.join(' '));
};
overlay.onpointerup = () => {
  if (corners.length >= 3) void selectInLasso();
  corners = [];
  outline.removeAttribute('points');
};
document.querySelector('#hide').onclick = async () =>
  change(await viewer.placement.select({ state: 'selected' }), 'selected', 'hidden');
document.querySelector('#undo').onclick = () =>
  history.length > 0 && viewer.placement.setState(...history.pop()).then(showCounts);
document.querySelector('#save').onclick = save;
