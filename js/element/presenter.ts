// What a viewer does with its GPU: it keeps a painter, has scenes loaded on it, draws them, and says how that is going.
import type { Box } from '../math/matrix.js';
import type { Camera } from '../render/types.js';
import { pause } from '../runtime/abort.js';
import type { Problem } from '../runtime/errors.js';
import { explain } from './explain.js';
import { Frames, type FramesOwner } from './frames.js';
import { Hotspots } from './hotspots.js';
import { Keeper, type KeeperOwner } from './keeper.js';
import type { Painter } from './painter.js';
import type { Rig } from './rig.js';
import { Scenes } from './scenes.js';
import type { Shell } from './shell.js';
import type { Emit, ViewerSource } from './types.js';

const WAITING: Problem = { code: 'read-failed', path: '', message: 'The server does not answer. Trying again…' };
const SETTLE_POLL_MS = 30;

const isSameView = (a: Camera, b: Camera): boolean =>
  a.width === b.width && a.height === b.height && Array.from(a.view).every((value, i) => value === b.view[i]);

export interface PresenterOwner
  extends Pick<KeeperOwner, 'wanted'>,
    Pick<FramesOwner, 'splatBudget' | 'isHeld' | 'advance'> {
  readonly emit: Emit;
  /** Whether the camera is known before the scene is. */
  hasStartCamera(): boolean;
  /** Whether the camera will never come to rest. */
  isTurning(): boolean;
  /** A new scene is on show. */
  arrived(isFirst: boolean): void;
  /** `hasPicture` has changed. */
  pictureChanged(): void;
}

export class Presenter {
  readonly frames: Frames;
  readonly keeper: Keeper;
  readonly scenes: Scenes;
  /** Whether the poster has given way. */
  hasPicture = false;
  /** Whether the viewer is on a page, and near enough to the screen to load. */
  #mayLoad = false;
  /** The keeper has given up, and is not asked again before the next scene. */
  #isDead = false;
  /** Whether a server has failed, and `recover` is still to come. */
  #isWaiting = false;
  /** Each wait for a camera, which a frame from elsewhere ends. */
  readonly #waits = new Map<Camera, AbortController>();
  readonly #shell: Shell;
  readonly #hotspots: Hotspots;
  readonly #owner: PresenterOwner;

  constructor(shell: Shell, rig: Rig, owner: PresenterOwner) {
    const { emit } = owner;
    this.#shell = shell;
    this.#owner = owner;
    this.#hotspots = new Hotspots(shell.hotspots, rig);
    this.frames = new Frames(rig, {
      ...owner,
      painter: () => (this.#hasCamera ? this.keeper.painter : null),
      paint: (painter, camera) => this.#paint(painter, camera),
    });
    this.keeper = new Keeper({
      stage: shell.stage,
      wanted: owner.wanted,
      frameNeeded: () => this.#wake(),
      opened: ({ renderer }) => {
        this.scenes.attach(renderer);
        emit('ready', null);
      },
      closing: () => this.scenes.detach(),
      failed: (error, isFinal) => this.#keeperFailed(error, isFinal),
    });
    this.scenes = new Scenes({
      progress: (progress) => {
        shell.progress = progress;
        emit('progress', progress);
      },
      warning: (warning) => {
        this.#isWaiting ||= warning.code === 'read-failed';
        emit('warning', warning);
      },
      waiting: () => this.#tellOfWaiting(),
      failed: (error, source) => this.#tellOfFailure(error, source),
      arrived: () => owner.arrived(!this.hasPicture),
      changed: () => this.#wake(),
    });
  }

  get boxes(): Box[] {
    return this.scenes.shown?.boxes ?? [];
  }

  /** A file shows as it arrives if nothing covers it. A stream would fetch finer files for that, and come later. */
  get #hasCamera(): boolean {
    const { shown, coming } = this.scenes;
    return shown !== null || (this.#owner.hasStartCamera() && !this.#shell.hasPoster && coming?.isStreamed === false);
  }

  show(sources: readonly ViewerSource[]): void {
    this.#isDead = false;
    this.#shell.message = '';
    this.scenes.show(sources);
  }

  start(): void {
    this.#mayLoad = true;
    this.#wake();
  }

  /** Frees all that it has on the GPU, and ends its requests. */
  stop(): void {
    this.#mayLoad = this.#isDead = false;
    this.keeper.close();
    this.scenes.rewind();
    this.#hotspots.hide();
    this.#setPicture(false);
    this.#wake();
  }

  /** Opens a painter if one is needed, and draws. A lost one is replaced only on screen, or viewers would take each other's. */
  #wake(): void {
    const { scenes, frames, keeper } = this;
    const isWanted = scenes.coming !== null || (scenes.shown !== null && frames.isOnScreen);
    if (this.#mayLoad && !this.#isDead && isWanted) keeper.open();
    this.#shell.isLoading = keeper.isActive && scenes.isLoading;
    frames.request();
  }

  set isOnScreen(isOnScreen: boolean) {
    this.frames.isOnScreen = isOnScreen;
    this.#wake();
  }

  #paint(painter: Painter, camera: Camera): void {
    const { emit } = this.#owner;
    for (const [awaited, wait] of this.#waits) if (!isSameView(awaited, camera)) wait.abort();
    try {
      painter.paint(camera, (pass) => emit('draw', { camera, pass }));
    } catch (error) {
      this.keeper.replace(error);
      return;
    }
    const { drawn, splats, streaming } = painter.renderer.stats;
    // The GPU sort is done in the frame. The worker's has come when the order names every splat.
    if (this.scenes.awaitsPicture && (painter.surface.backend === 'webgpu' || drawn >= splats)) {
      this.#setPicture(true);
      if (this.#owner.isTurning()) this.frames.request();
      this.scenes.pictureShown();
      emit('load', null);
    }
    if (this.#isWaiting && !this.scenes.isLoading && !streaming?.failing) {
      this.#isWaiting = false;
      if (this.#shell.message === WAITING.message) this.#shell.message = '';
      emit('recover', null);
    }
    if (this.hasPicture) this.#hotspots.follow(painter.renderer, camera);
  }

  #setPicture(hasPicture: boolean): void {
    this.hasPicture = this.#shell.showsPicture = hasPicture;
    this.#owner.pictureChanged();
  }

  #tellOfWaiting(): void {
    if (this.#isWaiting && this.#shell.message === WAITING.message) return;
    this.#isWaiting = true;
    if (this.#owner.emit('warning', WAITING)) this.#shell.message = WAITING.message;
  }

  #tellOfFailure(error: unknown, source?: ViewerSource): void {
    const message = explain(error);
    if (!this.#owner.emit('error', { error, message, source })) return;
    this.#shell.message = message;
    console.error(error);
  }

  #keeperFailed(error: unknown, isFinal: boolean): void {
    this.#tellOfFailure(error);
    if (!isFinal) return;
    this.#isDead = true;
    this.scenes.fail(error);
    this.#setPicture(false);
    this.#wake();
  }

  get #isBusy(): boolean {
    const { scenes, keeper, frames } = this;
    const isOpening = keeper.isActive && !keeper.painter;
    return scenes.isLoading || isOpening || (frames.isMoving && frames.isOnScreen && !this.#owner.isTurning());
  }

  async settled(): Promise<void> {
    const { frames, keeper } = this;
    for (; !this.#isDead; await pause(SETTLE_POLL_MS)) {
      if (this.#isBusy) continue;
      const { painter } = keeper;
      if (!painter || !this.scenes.shown) return;
      const [camera, wait] = [frames.prepare(painter), new AbortController()];
      this.#waits.set(camera, wait);
      // It fails when the camera moves, or with its renderer, whose successor is then waited for.
      await painter.renderer.settled(camera, wait).catch(() => {});
      await frames.next();
      await this.#hotspots.checking;
      this.#waits.delete(camera);
      // A camera that turns by itself is never the same twice.
      const isFinal = !wait.signal.aborted || (this.#owner.isTurning() && !painter.renderer.stats.streaming?.loading);
      if (painter === keeper.painter && isFinal && !this.#isBusy) return;
    }
  }
}
