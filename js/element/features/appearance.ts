// The background colour and the credit that a scene.json gives.
import { make } from '../base/shadow-dom.js';
import type { ViewerBase } from '../base/viewer-base.js';

export function showBackgroundAndCredit(viewer: ViewerBase): void {
  const { dom } = viewer;
  const footer = make('small', { id: 'credit', part: 'credit', hidden: '' });
  dom.stick.before(footer);
  viewer.on('settings', () => {
    const { background, credit = '' } = viewer.settings;
    // The page's own rules for the element override a `:host` rule. The schema ensures that the value is only a colour.
    dom.addStyle(background ? `:host, :host(:fullscreen) { background: ${background}; }` : '', 'background');
    footer.textContent = credit;
    footer.hidden = !credit;
  });
}
