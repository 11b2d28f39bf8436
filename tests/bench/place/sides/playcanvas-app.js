// What PlayCanvas and SuperSplat's viewer, which is built on it, have in common.

/** Takes over the frame loop of an application, and gives it as an engine of ../visit.js. */
export function stepManually(app, camera) {
  let [pose, isFinal] = [null, false];
  app.systems.gsplat.on('frame:ready', (_camera, _layer, isReady, loading) => {
    isFinal = isReady && loading === 0;
  });
  // This listener comes last, so it overrules any controls.
  app.on('update', () => {
    if (!pose) return;
    camera.setPosition(...pose.eye);
    camera.lookAt(...pose.target);
  });
  app.requestAnimationFrame = () => {};
  return {
    draw(next) {
      pose = next;
      app.renderNextFrame = true;
      app.tick(performance.now());
    },
    isFinal: () => isFinal,
  };
}
