// What the pages that have a <splat-viewer> share: its messages, its back end, and saying when it is busy.
import { SplatViewer } from 'splatpack/viewer';
import { byId } from './dom.js';
import { fileNameOf } from './files.js';
import { clearMessages, showError, showWarning } from './status.js';

export const query = new URLSearchParams(location.search);
export const viewer = byId('viewer', SplatViewer);

const stage = byId('stage', HTMLElement);
const backend = byId('backend', HTMLSelectElement);
let pending = 0;

/** Makes a change, shows its failure as text, and marks the stage busy until the picture is final. */
export async function change(make: () => unknown): Promise<void> {
  pending++;
  stage.ariaBusy = 'true';
  try {
    await make();
    await viewer.settled();
  } catch (error) {
    showError(error);
  }
  stage.ariaBusy = String(--pending > 0);
}

/** After a fallback, the attribute names the back end that is not in use. It must change to request that one again. */
function useChosenBackend(): void {
  if (viewer.backend === backend.value) viewer.removeAttribute('backend');
  viewer.backend = backend.value;
}

viewer.addEventListener('error', (event) => {
  const { error, source: { source } = {} } = event.detail;
  event.preventDefault();
  showError(error, source && (source instanceof File ? source.name : fileNameOf(String(source))));
});
viewer.addEventListener('warning', (event) => {
  event.preventDefault();
  showWarning(event.detail, event.detail.code === 'read-failed' ? 'network' : 'opening');
});
viewer.addEventListener('recover', () => clearMessages('network'));
viewer.addEventListener('ready', () => {
  backend.value = viewer.surface?.backend ?? '';
});
backend.addEventListener('change', () => change(useChosenBackend));
viewer.backend = query.get('backend') ?? 'webgpu';

// On a phone, an open panel leaves little of the screen.
if (matchMedia('(max-width: 700px) and (orientation: portrait)').matches)
  document.querySelector('.panel details')?.removeAttribute('open');
