// The background colour and the credit that a scene.json gives.
import { make } from '../base/shadow-dom.js';
import type { ViewerBase } from '../base/viewer-base.js';

export function showBackgroundAndCredit(viewer: ViewerBase): void {
  const { dom } = viewer;
  const footer = make('small', { id: 'credit', part: 'credit', hidden: '' });
  dom.stick.before(footer);
  viewer.on('settings', () => {
    const { background, credit = '' } = viewer.settings;
    // A rule for `:host` yields to any that the page has for the element. The schema lets only a colour through.
    dom.addStyle(background ? `:host, :host(:fullscreen) { background: ${background}; }` : '', 'background');
    footer.textContent = credit;
    footer.hidden = !credit;
  });
}
