// SuperSplat's viewer on WebGL2, at its default settings but for the camera and the budget, and without its buttons.
import { createViewer } from '@playcanvas/supersplat-viewer';
import { stepManually } from './playcanvas-app.js';

export async function open({ url, tilt, budget, isWhole, width, height, fov, start, settings }) {
  // Its field of view is across the longer side.
  const across = (360 / Math.PI) * Math.atan((Math.tan((fov * Math.PI) / 360) * width) / height);
  const cameras = [{ initial: { position: start.eye, target: start.target, fov: across } }];
  const container = document.body.appendChild(document.createElement('div'));
  container.style = `position: relative; width: ${width}px; height: ${height}px`;
  const flags = { renderer: 'webgl', budget: budget / 1e6, ui: false, noanim: true };
  const viewer = await createViewer({ container, settings: { ...settings, cameras }, contentUrl: url, ...flags });
  const { app, state, events } = viewer;
  // It has no setting for a scene's axes, so the scene is stood upright as it is added.
  app.root.on('childinsert', (entity) => entity.gsplat && entity.setEulerAngles(tilt, 0, 0));
  if (!state.loaded) await new Promise((resolve) => events.once('loaded:changed', resolve));
  if (isWhole) app.root.findComponent('gsplat').lodRangeMax = 0;
  return stepManually(app, app.root.findComponent('camera').entity);
}
