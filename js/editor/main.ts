// The page of `splatpack view SITE --edit`: the scene beside a panel that edits its settings and saves them.
import { make } from '../element/base/shadow-dom.js';
import { describe } from '../runtime/errors.js';
import { button, row } from './controls.js';
import { Draft } from './draft.js';
import type { Side } from './merge.js';
import { Panel } from './panel.js';
import { Picker } from './picker.js';
import { fetchSettings, Preview } from './preview.js';
import { STYLE } from './style.js';

const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);
document.adoptedStyleSheets = [sheet];

const draft = new Draft(await fetchSettings());
const preview = new Preview();
const picker = new Picker(preview.viewer);
const status = make('p', { role: 'status' });
const saveButton = make('button', { type: 'submit' }, 'Save');
const sides = row(
  button('Keep mine', () => save('editor')),
  button("Keep the file's", () => save('file')),
);
const siteLink = make('a', { href: '/index.html', target: '_blank' }, 'Open the site');
const form = make('form', { 'aria-label': 'Settings' }, make('header', {}, row(saveButton, siteLink), status, sides));
let panel: Panel | undefined;
let isSaving = false;

function showStatus(text: string, hasFailed = false): void {
  status.textContent = text;
  status.classList.toggle('failed', hasFailed);
  sides.hidden = true;
}

function changed(message = ''): void {
  panel?.update();
  preview.show(draft.settings);
  showStatus(`${message} ${draft.isChanged ? 'Not saved yet.' : ''}`.trim());
}

/** A panel is bound to one settings object, and a merge replaces the draft's object. */
function showPanel(message: string): void {
  picker.cancel();
  panel?.element.remove();
  panel = new Panel(draft.settings, preview.viewer, picker, changed);
  form.append(panel.element);
  changed(message);
}

async function saveUntilMerged(winner?: Side): Promise<void> {
  let result = await draft.save(winner);
  const wasMerged = result.outcome === 'merged';
  while (result.outcome === 'merged') {
    showPanel('scene.json had been changed meanwhile, and its changes are now here too.');
    if (!form.reportValidity()) return;
    result = await draft.save();
  }
  if (result.outcome === 'saved') {
    changed(wasMerged ? 'Saved, together with the changes that scene.json had had meanwhile.' : 'Saved in scene.json.');
    return;
  }
  showStatus(`Not saved. These were also changed in scene.json meanwhile: ${result.keys.join(', ')}.`, true);
  sides.hidden = false;
}

async function save(winner?: Side): Promise<void> {
  if (isSaving || !form.reportValidity()) return;
  isSaving = true;
  if (winner) saveButton.focus();
  await saveUntilMerged(winner).catch((error) => showStatus(`Not saved. ${describe(error)}`, true));
  isSaving = false;
}

form.addEventListener('input', () => changed());
form.addEventListener('submit', (event) => {
  event.preventDefault();
  void save();
});
addEventListener('keydown', (event) => {
  if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  void save();
});
addEventListener('beforeunload', (event) => draft.isChanged && event.preventDefault());

showPanel('Drag the scene or use the arrow keys to move the camera. Nothing is written until you save.');
document.body.append(make('main', {}, preview.viewer, picker.element), form);
preview.open();
