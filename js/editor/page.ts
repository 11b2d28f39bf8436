// What the editor's page and the server of `splatpack view --edit` agree on. No part of this folder is in a published site.

/** The name is hidden, so that it cannot clash with a file that is served from the site. */
export const EDITOR_FOLDER = '/.splatpack/';
/** Takes a PUT of `{ expected, settings }`. If the file's settings are not those expected, it answers 409 with them. */
export const SETTINGS_PATH = `${EDITOR_FOLDER}settings`;

export const EDITOR_POLICY =
  "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:; frame-ancestors 'none'";

export const EDITOR_HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Edit the scene</title>
<link rel="icon" href="data:,">
<script type="module" src="splat-viewer.js"></script>
<script type="module" src="editor/main.js"></script>
</html>
`;
