// The command lines of the rate benchmark. Every file is scored as splat-transform decodes it.
import { existsSync, rmSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { OURS, runAsync, THEIRS } from '../command-line.js';
import { scenePath } from './scenes.js';

const DRAW = fileURLToPath(new URL('draw.js', import.meta.url));
const [PEER_PROGRAM] = THEIRS;

/** Returns the name of the GPU that splat-transform finds, if it finds one. */
export async function findGpu() {
  const { stdout, stderr } = await runAsync([PEER_PROGRAM, '--list-gpus']).catch((error) => error);
  return /^\s*\[0\] (.+)$/m.exec(`${stdout}\n${stderr}`)?.[1];
}

/** Each method but `prepare` takes the name of a run, and returns its results. */
export class SceneCommands {
  #scene;
  #input;
  #peer;
  #signal;

  constructor(scene, gpu, signal) {
    this.#scene = scene;
    this.#input = scenePath(scene, 'input.ply');
    this.#peer = gpu ? [PEER_PROGRAM, '--overwrite', '--quiet'] : THEIRS;
    this.#signal = signal;
  }

  #pathOf(name, ending) {
    return scenePath(this.#scene, name.replaceAll(' ', '-') + ending);
  }

  /** Returns the processor seconds of all its threads. */
  async #run(...args) {
    return (await runAsync(args, this.#signal)).cpu / 1000;
  }

  async #draw(...args) {
    const { stdout } = await runAsync([DRAW, this.#scene.id, ...args], this.#signal);
    return JSON.parse(stdout);
  }

  async #score(path, ...flags) {
    const decoded = `${path}.ply`;
    await this.#run(...THEIRS, path, decoded);
    const scores = await this.#draw(decoded, ...flags);
    rmSync(decoded);
    return { bytes: statSync(path).size, ...scores };
  }

  /** Writes the input as a PLY unless that exists, and draws its views. Returns its count and SH degree. */
  async prepare() {
    const { source, flags } = this.#scene;
    if (!existsSync(this.#input)) await this.#run(...OURS, source, this.#input, ...flags);
    return this.#draw();
  }

  async encodeWithPeer(name, input = this.#input) {
    const path = this.#pathOf(name, '.sog');
    const seconds = await this.#run(...this.#peer, input, path);
    return { ...(await this.#score(path, '--plateau')), seconds };
  }

  /** The peer can decimate only to a PLY, so the SOG takes a second command. */
  async decimate(name, mode, percent) {
    const path = this.#pathOf(name, '.ply');
    const seconds = await this.#run(...this.#peer, this.#input, `--${mode}`, `${percent}%`, path);
    const result = await this.encodeWithPeer(name, path);
    rmSync(path);
    return { ...result, seconds: seconds + result.seconds };
  }

  async encode(name, { maxBytes, minPsnr }) {
    const path = this.#pathOf(name, '.sog');
    const flags = [
      ...(maxBytes ? ['--max-bytes', `${maxBytes}`] : []),
      ...(minPsnr ? ['--min-psnr', `${minPsnr}`] : []),
    ];
    const { cpu, stdout } = await runAsync([...OURS, this.#input, path, '--json', ...flags], this.#signal);
    const reportedPsnr = JSON.parse(stdout).encoded?.psnr;
    return { ...(await this.#score(path)), seconds: cpu / 1000, maxBytes, minPsnr, reportedPsnr };
  }

  /** Only its time is wanted. */
  async simplify(name) {
    const path = this.#pathOf(name, '.ply');
    const seconds = await this.#run(...OURS, this.#input, path, '--simplify', '50%', '--quality', 'best');
    rmSync(path);
    return { seconds };
  }
}
