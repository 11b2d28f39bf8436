// The page of a published site, which loads and draws by itself.

export async function open() {
  await customElements.whenDefined('splat-viewer');
  await document.querySelector('splat-viewer').settled();
  return { draw() {}, isFinal: () => true };
}
