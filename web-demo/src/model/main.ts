// The model page. Its viewer has no splats: it gives the surface, the camera and the frames.
import { type Gltf, type GltfOptions, loadGltf } from 'splatpack';
import type { ViewerEvents } from 'splatpack/viewer';
import { byId, showStats } from '../shared/dom.js';
import { fileNameOf, type GivenFile, offerDownload, onFiles, resolveAmong } from '../shared/files.js';
import { add, scale, subtract, type Vec3 } from '../shared/math.js';
import { change, query, viewer } from '../shared/page.js';
import { clearMessages, showError, showProgress, showWarning } from '../shared/status.js';
import { type Material, readMaterials } from './materials.js';
import './model.css';
import { PoseControls } from './pose-controls.js';
import { Preview } from './preview.js';
import { PreviewRenderer } from './preview-renderer.js';

const SAMPLE = './generated/crystal.gltf';
/** An animation reaches beyond the model at rest. */
const ROOM = 1.15;

interface Model {
  name: string;
  gltf: Gltf;
  materials: Material[];
  centre: Vec3;
  withOverrides: Preview;
  without?: Preview;
  loadAgain(options: GltfOptions): Promise<Gltf>;
}

const sparse = byId('sparse', HTMLInputElement);
const save = byId('save', HTMLButtonElement);
const controls = new PoseControls(() => viewer.requestFrame());
const meshRenderer = new PreviewRenderer();

let model: Model | undefined;
let loading: AbortController | undefined;

function draw(frame: ViewerEvents['draw']): void {
  if (!model) return;
  const preview = (!sparse.checked && model.without) || model.withOverrides;
  try {
    preview.setPose(controls.pose(preview.gltf, performance.now()));
    meshRenderer.render(preview, frame);
    if (controls.playing) viewer.requestFrame();
  } catch (error) {
    showError(error, model.name);
    model = undefined;
  }
}

function frameModel({ gltf: { bounds }, centre }: Model): void {
  const reach = bounds && scale(subtract(bounds.max, centre), ROOM);
  viewer.meshBounds = reach && { min: scale(reach, -1), max: reach };
  viewer.resetCamera();
}

function describe({ name, gltf }: Model, milliseconds: number): void {
  const primitives = gltf.meshes.flatMap((mesh) => mesh.primitives);
  const accessors = gltf.json.accessors ?? [];
  const sparseCount = accessors.filter((_, index) => gltf.sparse(index)).length;
  byId('title', HTMLElement).textContent = name;
  byId('sparse-note', HTMLElement).textContent = `${sparseCount} of ${accessors.length}`;
  sparse.disabled = sparseCount === 0;
  sparse.checked = true;
  save.disabled = false;
  showStats(byId('stats', HTMLElement), {
    Vertices: primitives.reduce((sum, { vertexCount }) => sum + vertexCount, 0).toLocaleString(),
    Primitives: primitives.length.toLocaleString(),
    Nodes: gltf.nodes.length.toLocaleString(),
    'Loaded in': `${milliseconds.toFixed(0)} ms`,
  });
}

async function open(source: string | File, name: string, companions: GltfOptions = {}): Promise<void> {
  loading?.abort();
  loading = new AbortController();
  const { signal } = loading;
  clearMessages();
  try {
    const start = performance.now();
    const gltf = await loadGltf(source, { ...companions, signal, onProgress: showProgress, onWarning: showWarning });
    const milliseconds = performance.now() - start;
    const materials = await readMaterials(gltf, showWarning);
    const centre: Vec3 = gltf.bounds ? scale(add(gltf.bounds.min, gltf.bounds.max), 0.5) : [0, 0, 0];
    const withOverrides = await Preview.of(gltf, materials, centre);
    signal.throwIfAborted();
    const loadAgain = (options: GltfOptions) => loadGltf(source, { ...companions, ...options });
    model = { name, gltf, materials, centre, withOverrides, loadAgain };
    if (!gltf.bounds) showError('It has nothing to draw.', name);
    describe(model, milliseconds);
    controls.reset(gltf);
    frameModel(model);
  } catch (error) {
    if (signal.aborted) return;
    showError(error, name);
  }
  showProgress(null);
}

function openFiles(files: GivenFile[]): Promise<void> {
  const main = files.find(({ path }) => /\.(gltf|glb|vrm)$/i.test(path)) ?? files[0];
  if (!main) throw new Error('The folder is empty.');
  return open(main.file, main.file.name, { resolve: resolveAmong(files, main) });
}

async function loadWithoutOverrides(current: Model): Promise<void> {
  try {
    current.without ??= await Preview.of(
      await current.loadAgain({ ignoreSparse: true }),
      current.materials,
      current.centre,
    );
  } catch (error) {
    sparse.checked = true;
    showError(error, current.name);
  }
}

/** The model as it is shown: with its overrides, or without. */
async function download(current: Model): Promise<void> {
  const kind = byId('save-type', HTMLSelectElement).value;
  if (!sparse.checked) await loadWithoutOverrides(current);
  const { gltf } = (!sparse.checked && current.without) || current;
  offerDownload([await gltf.toGlb({ sparse: kind === 'sparse' })], `${current.name.replace(/\.\w+$/, '')}.${kind}.glb`);
}

viewer.addEventListener('draw', ({ detail }) => draw(detail));
sparse.addEventListener('change', () => change(() => model && loadWithoutOverrides(model)));
save.addEventListener('click', () => change(() => model && download(model)));
onFiles((files) => change(async () => openFiles(await files)));

const url = query.get('url') ?? SAMPLE;
// The viewer reports a failure as an event.
viewer.show([]).catch(() => {});
void change(() => open(url, fileNameOf(url)));
