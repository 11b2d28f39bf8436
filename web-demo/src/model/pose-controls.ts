// The animation's controls and the morph sliders. A slider that has been moved outranks the animation until it is let go.
import type { Gltf, GltfPose } from 'splatpack';
import { byId, make } from '../shared/dom.js';

const picker = byId('animation', HTMLSelectElement);
const play = byId('play', HTMLButtonElement);
const scrubber = byId('time', HTMLInputElement);
const find = byId('find', HTMLInputElement);
const release = byId('release', HTMLButtonElement);

interface Slider {
  row: HTMLElement;
  input: HTMLInputElement;
  mesh: number;
  target: number;
  /** A node that shows the mesh, whose weight the slider follows until it is moved. */
  node: number;
  moved: boolean;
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

  #makeSlider(name: string, place: Pick<Slider, 'mesh' | 'target' | 'node'>): Slider {
    const input = make('input', { type: 'range', min: '0', max: '1', step: 'any' });
    const row = make('label', {}, make('span', {}, name || `Target ${place.target}`), input);
    const slider = { ...place, row, input, moved: false };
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
  reset({ animations, meshes, nodes, scene }: Gltf): void {
    const options = animations.map(({ name }, index) => new Option(name || `Animation ${index}`, String(index)));
    picker.replaceChildren(...options, new Option('None', ''));
    byId('animation-controls', HTMLElement).hidden = animations.length === 0;

    const shownBy = new Map(scene.nodes.map((node) => [nodes[node].mesh, node]));
    const targets = meshes.flatMap(({ targetNames }, mesh) => {
      const node = shownBy.get(mesh);
      return node === undefined ? [] : targetNames.map((name, target) => ({ name, mesh, target, node }));
    });
    this.#sliders = targets.map(({ name, ...place }) => this.#makeSlider(name, place));
    byId('morphs', HTMLElement).replaceChildren(...this.#sliders.map(({ row }) => row));
    byId('morph-controls', HTMLElement).hidden = targets.length === 0;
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
    for (const { input, node, target, moved } of this.#sliders) {
      const weight = pose[node].weights[target];
      if (!moved && input.valueAsNumber !== weight) input.valueAsNumber = weight;
    }
    const moved = this.#sliders.filter((slider) => slider.moved);
    return pose.map(({ worldMatrix, weights: own }, node) => {
      const weights = [...own];
      for (const { mesh, target, input } of moved) {
        if (mesh === gltf.nodes[node].mesh) weights[target] = input.valueAsNumber;
      }
      return { worldMatrix, weights };
    });
  }
}
