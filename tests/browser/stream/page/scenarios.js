// Runs in the page. Each scenario takes a back end, and gives what stream.test.js checks.
import { loadSplats } from 'splatpack';
import { seededRandom } from '../../../support/random.js';
import { compare, ink, toPng } from '../../render/page/pictures.js';
import { withStage } from '../../render/page/stage.js';

const PLAYBOT = '/data/splats/playbot';
const SMALL = '/build/samples/streamed/lod-meta.json';
const ONE_FILE = '/build/samples/loose/meta.json';
const SIZE = { width: 128 };
const EYE = [1.2, 1.3, -1.6];
const TARGET = [0, 0.4, 0];

const nextFrame = () => new Promise((resolve) => setTimeout(resolve, 16));
const shifted = (x) => ({ matrix: new DOMMatrix().translate(x, 0, 0).toFloat64Array() });

/** A fetch that holds back the URLs that match until `open()`. */
function gate(pattern) {
  const { promise, resolve } = Promise.withResolvers();
  return { open: resolve, fetch: async (url, init) => (pattern.test(url) && (await promise)) || fetch(url, init) };
}

/** The settled picture of `sources`, with nothing else showing. */
async function alone(stage, camera, sources) {
  const others = stage.renderer.placements;
  for (const placement of others) placement.visible = false;
  const added = sources.map((args) => stage.renderer.add(...args));
  const picture = await stage.final(camera);
  for (const placement of added) placement.remove();
  for (const placement of others) placement.visible = true;
  return picture;
}

/** Level 0 and the environment, read as one scene. */
const finestAsOne = (format) => loadSplats(SMALL, { lod: 0, format });

export const whole = (backEnd) =>
  withStage(backEnd, SIZE, async (stage) => {
    stage.renderer.add(ONE_FILE);
    await stage.final(stage.camera(EYE, TARGET));
    return {};
  });

export const playbot = (backEnd) =>
  withStage(backEnd, SIZE, async (stage) => {
    const camera = stage.camera(EYE, TARGET);
    const placement = stage.renderer.add(`${PLAYBOT}/lod-meta.json`, { lod: { level: 0 } });
    await stage.draw(camera);
    await placement.loaded;
    const first = placement.count;
    const streamed = await stage.final(camera);
    const last = placement.count;
    const oneFile = await alone(stage, camera, [[`${PLAYBOT}/0_0/meta.json`]]);
    return { first, last, same: compare(streamed, oneFile), png: toPng([streamed, oneFile]) };
  });

export const formats = (backEnd) =>
  withStage(backEnd, SIZE, async (stage) => {
    const { renderer } = stage;
    const camera = stage.camera(EYE, TARGET);
    const fine = gate(/\/0_\d\/scales/);
    const placement = renderer.add(SMALL, { lod: { level: 0 }, fetch: fine.fetch });
    await placement.loaded;
    while (ink(await stage.draw(camera)) === 0 || renderer.stats.streaming.loading === 0) await nextFrame();
    const [counts, pictures, same, inks] = [[placement.count], [], [], []];
    for (const format of ['large', 'tight', 'compact']) {
      renderer.dataFormat = format;
      fine.open();
      let settled = false;
      const settling = renderer.settled(camera).finally(() => {
        settled = true;
      });
      for (; !settled; await nextFrame()) inks.push(ink(await stage.draw(camera)));
      await settling;
      pictures.push([format, await stage.final(camera)]);
      counts.push(placement.count);
    }
    placement.remove();
    for (const [format, picture] of pictures) {
      renderer.dataFormat = format;
      same.push(compare(picture, await alone(stage, camera, [[await finestAsOne(format)]])));
    }
    const png = toPng(pictures.map(([, picture]) => picture));
    return { counts, same, minInk: Math.min(...inks) / ink(pictures[2][1]), png };
  });

export const beside = (backEnd) =>
  withStage(backEnd, SIZE, async (stage) => {
    const { renderer } = stage;
    const camera = stage.camera(EYE, TARGET);
    const other = [ONE_FILE, shifted(0.3)];
    const first = renderer.add(SMALL, { lod: { level: 0 } });
    const whole = renderer.add(...other);
    await renderer.settled(camera);
    const sourceBytes = [renderer.stats.bytes.sources];
    const second = renderer.add(first, { ...shifted(-0.4), lod: { level: 0 } });
    const streamed = await stage.final(camera);
    sourceBytes.push(renderer.stats.bytes.sources);
    const finest = await finestAsOne('compact');
    const expected = await alone(stage, camera, [[finest], other, [finest, shifted(-0.4)]]);

    whole.remove();
    second.remove();
    const pictures = [streamed, expected];
    // What each channel is multiplied by, seen against the same level without a tint.
    const tintOf = async (level) => {
      const sums = [];
      for (const colorByLevel of [false, true]) {
        first.lod = { level, colorByLevel };
        const picture = await stage.final(camera);
        sums.push([0, 1, 2].map((c) => picture.data.reduce((sum, value, i) => (i % 4 === c ? sum + value : sum), 0)));
        if (colorByLevel) pictures.push(picture);
      }
      return sums[1].map((sum, c) => sum / sums[0][c]);
    };
    const [red, orange] = [await tintOf(0), await tintOf(1)];
    first.remove();
    await renderer.settled(camera);
    const afterRemoval = renderer.stats.bytes.sources;
    return { same: compare(streamed, expected), sourceBytes, red, orange, afterRemoval, png: toPng(pictures) };
  });

export const flight = (backEnd) =>
  withStage(backEnd, SIZE, async (stage) => {
    const { renderer } = stage;
    const [warnings, cacheBytes, random] = [[], 100_000, seededRandom(6)];
    const placement = renderer.add('/faulty/lod-meta.json', {
      lod: { cacheBytes, detail: 4 },
      onWarning: ({ path }) => warnings.push(path),
    });
    let [overBudget, overCache] = [0, 0];
    for (let frame = 0; frame < 60 || warnings.length === 0; frame++) {
      if (frame % 10 === 0) renderer.splatBudget = 2500 + 1000 * random();
      const [angle, radius] = [frame / 6, 1.6 + Math.sin(frame / 9)];
      await stage.draw(stage.camera([radius * Math.sin(angle), 0.8, radius * Math.cos(angle)], TARGET));
      overBudget += renderer.stats.splats > renderer.splatBudget;
      overCache += renderer.stats.streaming?.cachedBytes > cacheBytes;
      await nextFrame();
    }
    await globalThis.stopFaults();
    renderer.splatBudget = 1e6;
    await placement.loaded;
    const camera = stage.camera(EYE, TARGET);
    const same = compare(await stage.final(camera), await alone(stage, camera, [[await finestAsOne('compact')]]));
    return { same, overBudget, overCache, warnings };
  });

export const contextLoss = (backEnd) =>
  withStage(backEnd, SIZE, async (stage) => {
    const camera = stage.camera(EYE, TARGET);
    stage.renderer.add(SMALL, { lod: { level: 0 } });
    const before = await stage.final(camera);
    const extension = stage.gl.getExtension('WEBGL_lose_context');
    const event = (type) => new Promise((resolve) => stage.gl.canvas.addEventListener(type, resolve));
    extension.loseContext();
    await event('webglcontextlost');
    await nextFrame();
    extension.restoreContext();
    await event('webglcontextrestored');
    return { same: compare(await stage.final(camera), before) };
  });

export const mistakes = (backEnd) =>
  withStage(backEnd, SIZE, async ({ renderer }) => ({
    missing: await renderer.add('/nowhere/lod-meta.json').loaded.catch(({ code }) => code),
    thrown: [{ level: -1 }, { level: 0.5 }, { cacheBytes: '1' }, { detail: Number.NaN }].map((lod) => {
      try {
        return renderer.add(SMALL, { lod }) && 'nothing';
      } catch ({ name }) {
        return name;
      }
    }),
  }));
