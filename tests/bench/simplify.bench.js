// Simplifying beside splat-transform, and the CPU rasteriser beside WebGL2.
//   node tests/bench/simplify.bench.js [guitar] [logo] [playbot] [room] [sky] [render] [--percent 25,10] [--place FILE]
// The peer takes a quarter of an hour, so its files, times and scores are kept in build/bench/simplify. Delete that
// folder to measure them again.
import { parseArgs } from 'node:util';
import { compareSplats, renderSplats } from 'splatpack';
import { againstReference, reference } from '../node/simplify/support.js';
import { makeCamera } from '../support/camera.js';
import { root } from '../support/data.js';
import { decibels, meanSquaredError, ssim } from '../support/likeness.js';
import { BROWSER_OPTIONS, chooseBrowser } from './browser.js';
import { report, section, verdict } from './measure.js';
import { kept, runOurs, runPeer } from './simplify/commands.js';
import { plateauRenderer } from './simplify/plateau.js';
import { addPlace, plyOf, readUpright, SCENES } from './simplify/scenes.js';
import { serveSite } from './site.js';

const PEER = 'splat-transform';
const PEER_MODES = ['decimate', 'decimate-adaptive'];
/** The decibels by which each quality is to lead, and how many times as fast it is to be. */
const TARGETS = [
  { quality: 'fast', min: -0.3, speed: 10 },
  { quality: 'best', min: 2, speed: 1 },
];
/** Their surfaces are one splat thick, where the peer gains most from its opacities above 1. */
const THIN_SCENES = ['room', 'sky'];
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const bestOf = (results) => results.toSorted((a, b) => b.psnr - a.psnr)[0];

async function openJudge(name) {
  const original = await readUpright(await plyOf(name));
  const cameras = SCENES[name].cameras(original);
  const pictures = [];
  return {
    score: async (path) => compareSplats(original, await readUpright(path), { cameras }),
    async scoreWithPlateau(path) {
      for (const camera of cameras.slice(pictures.length)) pictures.push(await renderSplats(original, { camera }));
      const drawn = cameras.map(plateauRenderer(await readUpright(path)));
      const each = (measure) => mean(drawn.map((picture, i) => measure(pictures[i], picture)));
      return { psnr: decibels(each(meanSquaredError)), ssim: each(ssim) };
    },
  };
}

/** The peer's better mode, drawn in the better way, with that mode's time. */
async function peerResult(name, percent, judge) {
  const results = [];
  for (const mode of PEER_MODES) {
    const run = await runPeer(name, percent, mode);
    const scores = await kept(`${name}-${percent}-${mode}-scores`, async () => [
      { how: `--${mode}`, ...(await judge.score(run.path)) },
      { how: `--${mode}, its own profile`, ...(await judge.scoreWithPlateau(run.path)) },
    ]);
    results.push({ ...run, ...bestOf(scores) });
  }
  return bestOf(results);
}

/** Gives the decibels by which `best` leads, for each percentage. */
async function compareScene(name, percents) {
  const judge = await openJudge(name);
  const gains = [];
  for (const percent of percents) {
    const peer = await peerResult(name, percent, judge);
    const describe = (result) => `${result.psnr.toFixed(2)} dB, SSIM ${result.ssim.toFixed(4)}`;
    const flagSets = THIN_SCENES.includes(name) ? [[], ['--max-opacity', '1.5625']] : [[]];
    for (const [{ quality, min, speed }, flags] of TARGETS.flatMap((one) => flagSets.map((set) => [one, set]))) {
      const run = await runOurs(name, percent, quality, flags);
      const ours = { ...run, ...(await judge.score(run.path)) };
      const times = { splatpack: ours.seconds, [PEER]: peer.seconds };
      report([`${name} to ${percent}%, ${quality}`, ...flags].join(' '), times, {
        unit: 's',
        against: PEER,
        target: speed,
      });
      const gain = ours.psnr - peer.psnr;
      const isMet = gain >= min && (quality === 'fast' || ours.ssim >= peer.ssim);
      const target = quality === 'fast' ? 'within 0.3 dB' : '2 dB better, SSIM no lower';
      console.log(`  splatpack ${describe(ours)}; ${PEER} (${peer.how}) ${describe(peer)} ${verdict(target, isMet)}`);
      if (quality === 'best' && flags.length === 0) gains.push(gain);
    }
  }
  return gains;
}

/** `best` at half the splats, from close to an object or from inside a place, beside the peer's better mode. */
async function compareNearViews(name) {
  const { closeCameras, isPlace } = SCENES[name];
  if (!closeCameras && !isPlace) return;
  const original = await readUpright(await plyOf(name));
  const options = isPlace ? { inside: true } : { cameras: closeCameras(original) };
  const psnrOf = async ({ path }) => (await compareSplats(original, await readUpright(path), options)).psnr;
  const ours = await psnrOf(await runOurs(name, 50, 'best'));
  let peer = 0;
  for (const mode of PEER_MODES) peer = Math.max(peer, await psnrOf(await runPeer(name, 50, mode)));
  const [views, margin] = isPlace ? ['from inside', 2] : ['in close views', 1.5];
  const scores = `splatpack ${ours.toFixed(2)} dB; ${PEER} ${peer.toFixed(2)} dB`;
  console.log(`${name} to 50%, best, ${views}: ${scores} ${verdict(`${margin} dB better`, ours >= peer + margin)}`);
}

async function compareRendering(values) {
  await plyOf('playbot');
  const server = await serveSite(root);
  const browser = await chooseBrowser(values, server.url);
  const page = await browser.open(server.url);
  try {
    const cameras = [0, 0.1, 0.2].map((x) =>
      makeCamera([x, 1.2, 3], [0, 0.3, 0], { width: 1280, height: 720, fov: 45 }),
    );
    const scene = await readUpright(await plyOf('playbot'));
    const { psnr } = againstReference(await renderSplats(scene, { camera: cameras[0] }), reference(scene, cameras[0]));
    const url = '/scenes/simplify/playbot.ply';
    const { processor, webgl2 } = await page.call('/tests/bench/simplify/page.js', 'measure', { url, cameras });
    section(
      'Drawing without a GPU',
      `${browser.description}. Wall time of a new view of a scene in memory, best of 3.`,
    );
    const target = browser.isSoftware ? 1 : undefined;
    report('PLAYBOT at 1280 × 720', { splatpack: processor, 'our WebGL2': webgl2 }, { against: 'our WebGL2', target });
    console.log(`  ${psnr.toFixed(1)} dB against the float reference ${verdict('50', psnr >= 50)}`);
  } finally {
    await page.close();
    await server.close();
  }
}

const options = { ...BROWSER_OPTIONS, percent: { type: 'string', default: '50,25,10,3' }, place: { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const parts = positionals.length > 0 || values.place ? positionals : [...Object.keys(SCENES), 'render'];
const scenes = parts.filter((part) => part in SCENES);
if (scenes.length > 0) {
  section(
    'Simplifying',
    `Processor time of whole command lines, PLY to PLY, one run each. ${PEER} has --gpu cpu, and the mode that scores ` +
      'higher. Scores are over twelve perspective views of 768 × 768.',
  );
  const gains = [];
  for (const name of scenes) gains.push(...(await compareScene(name, values.percent.split(','))));
  console.log(`best leads by ${mean(gains).toFixed(2)} dB on average ${verdict('2.5', mean(gains) >= 2.5)}`);
  for (const name of scenes) await compareNearViews(name);
}
if (values.place) await compareNearViews(addPlace(values.place));
if (parts.includes('render')) await compareRendering(values);
