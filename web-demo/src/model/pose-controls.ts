// The animation's controls and the morph sliders. A slider that has been moved overrides the animation until it is
// released.
import type { Gltf, GltfPose } from 'splatpack';
import { byId, make } from '../shared/dom.js';

const picker = byId('animation', HTMLSelectElement);
const play = byId('play', HTMLButtonElement);
const scrubber = byId('time', HTMLInputElement);
const find = byId('find', HTMLInputElement);
const release = byId('release', HTMLButtonElement);

/** A morph target of a mesh. */
interface Target {
  mesh: number;
  index: number;
  /** A node that shows the mesh. */
  node: number;
}

interface Slider {
  row: HTMLElement;
  input: HTMLInputElement;
  /** The slider follows the first target's weight until it is moved, and then sets the weights of all its targets. */
  targets: Target[];
  moved: boolean;
}

/** The targets of the shown meshes, by their labels. An avatar's face, teeth and lashes share a name to move together. */
function targetsByLabel({ meshes, nodes, scene }: Gltf): Map<string, Target[]> {
  const shownBy = new Map(scene.nodes.filter((node) => nodes[node].visible).map((node) => [nodes[node].mesh, node]));
  const morphed = [...meshes.entries()].filter(([mesh, { weights }]) => shownBy.has(mesh) && weights.length > 0);
  const labelled = new Map<string, Target[]>();
  for (const [mesh, { targetNames }] of morphed) {
    for (const [index, name] of targetNames.entries()) {
      const label = name || (morphed.length > 1 ? `Target ${index} of mesh ${mesh}` : `Target ${index}`);
      const targets = labelled.get(label) ?? [];
      targets.push({ mesh, index, node: shownBy.get(mesh) as number });
      labelled.set(label, targets);
    }
  }
  return labelled;
}

export class PoseControls {
  #sliders: Slider[] = [];
  #playing = false;
  #lastTime: number | undefined;
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    play.addEventListener('click', () => {
      if (!this.#playing) this.#release();
      this.#setPlaying(!this.#playing);
    });
    release.addEventListener('click', () => this.#release());
    find.addEventListener('input', () => {
      const wanted = find.value.trim().toLowerCase();
      for (const { row } of this.#sliders) row.hidden = !row.textContent.toLowerCase().includes(wanted);
    });
    scrubber.addEventListener('input', () => this.#setPlaying(false));
    picker.addEventListener('change', () => this.#restart(true));
  }

  get playing(): boolean {
    return this.#playing;
  }

  #setPlaying(playing: boolean): void {
    this.#playing = playing && picker.value !== '';
    this.#lastTime = undefined;
    play.textContent = this.#playing ? 'Pause' : 'Play';
    play.disabled = scrubber.disabled = picker.value === '';
    this.#onChange();
  }

  #release(): void {
    for (const slider of this.#sliders) slider.moved = false;
    release.disabled = true;
    this.#onChange();
  }

  #makeSlider(label: string, targets: Target[]): Slider {
    const input = make('input', { type: 'range', min: '0', max: '1', step: 'any' });
    const row = make('label', {}, make('span', {}, label), input);
    const slider = { targets, row, input, moved: false };
    input.addEventListener('input', () => {
      slider.moved = true;
      release.disabled = false;
      this.#onChange();
    });
    return slider;
  }

  #restart(playing: boolean): void {
    this.#release();
    scrubber.value = '0';
    this.#setPlaying(playing);
  }

  /** Makes the controls for a new model. */
  reset(gltf: Gltf): void {
    const { animations } = gltf;
    const options = animations.map(({ name }, index) => new Option(name || `Animation ${index}`, String(index)));
    picker.replaceChildren(...options, new Option('None', ''));
    byId('animation-controls', HTMLElement).hidden = animations.length === 0;

    this.#sliders = [...targetsByLabel(gltf)].map(([label, targets]) => this.#makeSlider(label, targets));
    byId('morphs', HTMLElement).replaceChildren(...this.#sliders.map(({ row }) => row));
    byId('morph-controls', HTMLElement).hidden = this.#sliders.length === 0;
    find.value = '';
    this.#restart(!matchMedia('(prefers-reduced-motion: reduce)').matches);
  }

  /** Advances the animation to this frame, and gives the pose. */
  pose(gltf: Gltf, milliseconds: number): GltfPose {
    const animation = picker.value === '' ? undefined : gltf.animations[Number(picker.value)];
    if (animation && this.#playing) {
      const seconds = (milliseconds - (this.#lastTime ?? milliseconds)) / 1000;
      scrubber.valueAsNumber = (scrubber.valueAsNumber + seconds / (animation.duration || 1)) % 1;
      this.#lastTime = milliseconds;
    }
    const pose = animation?.sample(scrubber.valueAsNumber * animation.duration) ?? gltf.nodes;
    for (const { input, targets, moved } of this.#sliders) {
      const weight = pose[targets[0].node].weights[targets[0].index];
      if (!moved && input.valueAsNumber !== weight) input.valueAsNumber = weight;
    }
    const moved = this.#sliders.flatMap(({ moved, targets, input }) =>
      moved ? targets.map((target) => ({ ...target, weight: input.valueAsNumber })) : [],
    );
    return pose.map(({ worldMatrix, weights: own }, node) => {
      const weights = [...own];
      for (const { mesh, index, weight } of moved) if (mesh === gltf.nodes[node].mesh) weights[index] = weight;
      return { worldMatrix, weights };
    });
  }
}
