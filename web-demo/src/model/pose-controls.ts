// The animation's controls and the morph sliders. A slider that has been moved outranks the animation.
import type { Gltf, GltfPose } from 'splatpack';
import { byId } from '../shared/dom.js';

/** A crowd of characters can have thousands of targets. */
const MOST_SLIDERS = 128;

const picker = byId('animation', HTMLSelectElement);
const play = byId('play', HTMLButtonElement);
const scrubber = byId('time', HTMLInputElement);

interface Slider {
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
    play.addEventListener('click', () => this.#setPlaying(!this.#playing));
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

  #restart(playing: boolean): void {
    for (const slider of this.#sliders) slider.moved = false;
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
    this.#sliders = [];
    const rows = targets.slice(0, MOST_SLIDERS).map(({ name, ...place }) => {
      const input = Object.assign(document.createElement('input'), { type: 'range', min: 0, max: 1, step: 'any' });
      const slider = { ...place, input, moved: false };
      this.#sliders.push(slider);
      input.addEventListener('input', () => {
        slider.moved = true;
        this.#onChange();
      });
      const row = Object.assign(document.createElement('label'), { className: 'row' });
      row.append(
        Object.assign(document.createElement('span'), { textContent: name || `Target ${place.target}` }),
        input,
      );
      return row;
    });
    byId('morphs', HTMLElement).replaceChildren(...rows);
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
      if (!moved) input.value = String(pose[node].weights[target]);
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
