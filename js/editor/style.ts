export const STYLE = /* css */ `
:root { color-scheme: dark; font: 14px / 1.4 system-ui, sans-serif; color: #eef0f5; background: #1d2029; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { position: fixed; inset: 0; margin: 0; display: grid; grid-template: minmax(0, 1fr) / minmax(0, 1fr) 360px; }
main { position: relative; background: #14161f; }
splat-viewer, #picker, #area { position: absolute; inset: 0; width: 100%; height: 100%; max-height: none; }
#area { cursor: crosshair; outline-offset: -3px; }
#picker p { position: absolute; inset: 8px 8px auto; display: flex; align-items: center; gap: 10px; width: fit-content;
  margin: 0 auto; padding: 8px 8px 8px 14px; border-radius: 10px; background: #16181f; pointer-events: none; }
#picker button { pointer-events: auto; }
#cross { position: absolute; width: 31px; height: 31px; transform: translate(-50%, -50%); pointer-events: none;
  background: linear-gradient(#fff 0 0) center / 3px 100% no-repeat, linear-gradient(#fff 0 0) center / 100% 3px no-repeat;
  filter: drop-shadow(0 0 1px #000) drop-shadow(0 0 1px #000); }
form { display: flex; flex-direction: column; min-height: 0; }
header { padding: 10px 14px; border-bottom: 1px solid #3a3f4f; }
header p { margin: 6px 0 0; min-height: 2.8em; overflow-wrap: anywhere; }
header p.failed { color: #ffb4a8; }
header a { margin-left: auto; padding: 8px 0; color: #8fc4ff; }
#sections { padding: 0 14px 20px; overflow-y: auto; }
h2 { margin: 18px 0 2px; font-size: 16px; }
section > p { margin: 0 0 8px; color: #b4b9c7; }
ol { margin: 0; padding: 0; list-style: none; }
li { margin-bottom: 8px; padding: 4px 8px; border: 1px solid #3a3f4f; border-radius: 8px; }
.row, label { display: flex; align-items: center; gap: 6px; margin: 4px 0; }
.row { flex-wrap: wrap; }
.row label { flex: 1; min-width: 0; margin: 0; }
label span { flex: none; width: 7em; }
li label span { width: 4em; }
/* A button with a slot is a hotspot, which the viewer styles. */
input, select, textarea, button:where(:not([slot])) { min-height: 36px; padding: 4px 8px; border: 1px solid #596078; border-radius: 6px; font: inherit; }
input, select, textarea { flex: 1; width: 0; color: inherit; background: #14161f; }
[type=checkbox] { flex: none; width: 20px; }
textarea { resize: vertical; }
input:invalid { border-color: #ff8a78; }
button:where(:not([slot])) { color: inherit; background: #343a4a; cursor: pointer; }
button:disabled { opacity: 0.4; cursor: default; }
[type=submit] { padding: 4px 24px; color: #10131a; background: #8fc4ff; font-weight: 600; }
:focus-visible { outline: 2px solid #8fc4ff; outline-offset: 1px; }
/* A phone zooms in on a field whose letters are smaller. */
@media (pointer: coarse) { form :is(input, select, button), #picker button { min-height: 42px; } input, select, textarea { font-size: 16px; } }
@media (max-width: 700px) and (orientation: portrait) {
  body { grid-template: 45% minmax(0, 1fr) / minmax(0, 1fr); }
  header { padding: 4px 14px; }
  header p { margin: 0; }
}`;
