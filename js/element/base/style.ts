export const STYLE = /* css */ `
:host { display: block; position: relative; aspect-ratio: 4 / 3; max-height: 100vh; overflow: hidden; contain: paint; }
:host([hidden]), [hidden] { display: none !important; }
:host(:fullscreen) { background: #111318; }
#stage, #poster, canvas, img, ::slotted([slot=poster]) { position: absolute; inset: 0; width: 100%; height: 100%; }
img, ::slotted([slot=poster]) { object-fit: contain; }
#stage { outline: none; touch-action: pan-y; user-select: none; -webkit-user-select: none; }
#stage[data-mode=none] { touch-action: auto; }
#stage:not([data-mode=none]) { cursor: grab; }
:host([whole-page]) #stage, :host(:fullscreen) #stage { touch-action: none; }
#stage:focus-visible ~ #ring { position: absolute; inset: 2px; border: 2px solid #fff; pointer-events: none;
  box-shadow: 0 0 0 2px #16181f, inset 0 0 0 2px #16181f; }
#stage.covered canvas { opacity: 0; }
#poster { display: block; pointer-events: none; }
#poster.gone { opacity: 0; visibility: hidden; }
progress { position: absolute; inset: 0 0 auto; width: 100%; height: 4px; accent-color: var(--accent-color, #6fb4ff); }
#message, button { color: #fff; background: #16181fcc; border-radius: 10px; }
#message { position: absolute; top: 12px; left: 50%; transform: translateX(-50%); box-sizing: border-box; width: max-content;
  max-width: min(32em, 100% - 24px); padding: 10px 14px; font: 14px / 1.4 system-ui, sans-serif; overflow-wrap: anywhere; }
#message:empty { padding: 0; }
#panel { position: absolute; inset: 8px 8px 56px; display: flex; flex-direction: column; align-items: flex-start; gap: 6px;
  font: 14px / 1.4 system-ui, sans-serif; pointer-events: none; }
#panel > * { pointer-events: auto; }
#buttons { position: absolute; right: 8px; bottom: 8px; display: flex; flex-wrap: wrap; justify-content: flex-end; gap: 6px; }
#credit { position: absolute; left: 0; bottom: 0; max-height: 48px; padding: 0 6px; overflow: auto; overflow-wrap: anywhere;
  color: #fff; background: #16181fb3; font: 11px / 16px system-ui, sans-serif; }
#credit:not([hidden]) ~ #buttons { bottom: 20px; }
button { width: 40px; height: 40px; padding: 9px; border: 0; cursor: pointer; }
button:where([aria-pressed=true], [aria-current=true]) { color: #16181f; background: #fffd; box-shadow: inset 0 0 0 2px #16181fcc; }
button:focus-visible { outline: 2px solid #fff; box-shadow: 0 0 0 4px #16181f; }
svg { display: block; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
#stick { display: none; position: absolute; left: 16px; bottom: 16px; width: 112px; height: 112px; place-content: center;
  border-radius: 50%; background: #16181f66; touch-action: none; }
#stick::after { content: ''; width: 44px; height: 44px; border-radius: 50%; background: #fffc; transform: translate(var(--tilt, 0)); }
::slotted([slot=hotspot]) { position: absolute; transform: translate(-50%, -50%); white-space: nowrap; }
::slotted([slot=hotspot]:not([data-visible])) { opacity: 0; pointer-events: none; }
::slotted([slot=hotspot]:not([data-visible], :focus)) { visibility: hidden; }
@media (pointer: coarse) {
  :is([data-mode=fly], [data-mode=walk]) ~ #stick { display: grid; }
  :is([data-mode=fly], [data-mode=walk]) ~ #buttons { max-width: calc(100% - 136px); }
}
@media (prefers-reduced-motion: no-preference) {
  #poster, ::slotted([slot=hotspot]) { transition: opacity 0.4s, visibility 0.4s; }
}`;
