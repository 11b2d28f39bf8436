import { AssetError } from '../../runtime/errors.js';
import type { Shape } from '../../splat/parts.js';
import type { Modifier, UniformValue } from '../base/edit-types.js';
import type { Stages } from '../copy/stages.js';
import type { EditDevice } from './device.js';
import { errorOf, type Fault, type Shader, shaderOf } from './shader.js';

/** Counts each shader's users, so that its programs are freed with the last one. */
export class ShaderUsers {
  readonly #device: EditDevice;
  readonly #counts = new Map<string, number>();

  constructor(device: EditDevice) {
    this.#device = device;
  }

  retain({ key }: Shader): void {
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }

  release(shader: Shader): void {
    const left = (this.#counts.get(shader.key) ?? 1) - 1;
    this.#counts.set(shader.key, left);
    if (left > 0) return;
    this.#counts.delete(shader.key);
    this.#device.forget(shader);
  }
}

/** A placement's active modifier, and the next one while that is being compiled. */
export class Modifiers {
  shader = shaderOf(null);
  uniforms: Readonly<Record<string, UniformValue>> = {};
  compiling: Promise<void> | null = null;
  readonly #stages: Stages;
  readonly #device: EditDevice;
  readonly #users: ShaderUsers;
  readonly #compiled: () => void;
  #wanted: Modifier | null = null;

  /** `compiled` is called when `compiling` ends. */
  constructor(stages: Stages, device: EditDevice, users: ShaderUsers, compiled: () => void) {
    this.#stages = stages;
    this.#device = device;
    this.#users = users;
    this.#compiled = compiled;
    users.retain(this.shader);
  }

  /** `shape` is the scene's, if known. The test compilation then produces a program that will really be needed. */
  follow(modifier: Modifier | null, uniforms: Modifiers['uniforms'], shape: Shape | undefined): void {
    if (modifier === this.#wanted) return;
    const { language } = this.#device;
    const code = modifier?.[language];
    this.#wanted = modifier;
    this.compiling = null;
    if (typeof code !== 'string') {
      this.#putInForce(shaderOf(null), {});
      if (modifier)
        this.#report(new AssetError('invalid-shader', '', `This renderer needs a modifier with ${language}.`));
      return;
    }
    const shader = shaderOf(code, uniforms);
    const conclude = (fault: Fault | null): void => {
      if (this.#wanted === modifier) {
        this.compiling = null;
        this.#putInForce(fault ? shaderOf(null) : shader, uniforms);
        if (fault) this.#report(errorOf(fault, shader));
      }
      this.#users.release(shader);
    };
    const to = this.#stages.settings.dataFormat;
    const from = shape ?? { format: to, shDegree: 0, shKind: 'layout' };
    this.#users.retain(shader);
    const verdict = shader.key === this.shader.key ? null : this.#device.check(shader, { writes: 'color', from, to });
    if (verdict instanceof Promise) this.compiling = verdict.then(conclude).then(this.#compiled);
    else conclude(verdict);
  }

  /** Reports later, because the listener may change the placement, which must not happen during a change or a frame. */
  #report(error: Error): void {
    queueMicrotask(() => this.#stages.report(error));
  }

  #putInForce(shader: Shader, uniforms: Modifiers['uniforms']): void {
    this.#users.retain(shader);
    this.#users.release(this.shader);
    this.shader = shader;
    this.uniforms = uniforms;
  }

  dispose(): void {
    this.#wanted = null;
    this.#users.release(this.shader);
  }
}
