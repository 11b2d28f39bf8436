// Adaptive quality: lowers the resolution and the splat budget while the camera moves and frames are slow.
import { parsePositive } from '../base/attributes.js';
import type { Quality } from '../base/render-loop.js';
import type { ViewerBase } from '../base/viewer-base.js';

/** A frame is slow above `SLOW_MS`, even on a display limited to 30 Hz. Under `QUICK_MS`, it has time to spare. */
const [SLOW_MS, QUICK_MS] = [36, 18];
/** Frames are judged together once they have taken this long. */
const WINDOW_MS = 300;
/** Quality is raised after this many quick windows in a row. The number doubles whenever a raise proves too much. */
const FIRST_WINDOWS_TO_RISE = 4;
/** Each step down keeps this fraction of the work. Steps alternate between pixels and splats. */
const STEP = 2 / 3;
const MAX_STEPS = 14;
/** Above the maximum, extra pixels cost a phone more than they improve the picture. */
const [MIN_PIXEL_RATIO, MAX_PIXEL_RATIO] = [0.5, 2];
const [MIN_BUDGET, PHONE_BUDGET, DESKTOP_BUDGET, MAX_BUDGET] = [100_000, 500_000, 2_000_000, 3_000_000];

/** The quality before anything has been measured. */
interface InitialQuality extends Quality {
  /** False if the page has set the budget. */
  mayRaiseBudget: boolean;
}

/** Chooses a quality from the times of frames. A camera at rest never gets less than the initial quality. */
export class AdaptiveQuality {
  /** How many steps below the initial quality a moving camera is. If negative, it has more splats than at first. */
  #steps = 0;
  #times: number[] = [];
  #quickWindows = 0;
  #windowsToRise = FIRST_WINDOWS_TO_RISE;
  #hasJustRisen = false;

  /** Records the time from the start of a moving frame to the start of the next, which waits for the GPU. */
  measure(milliseconds: number, initial: InitialQuality): void {
    this.#times.push(milliseconds);
    if (this.#times.length < 3 || this.#times.reduce((sum, time) => sum + time) < WINDOW_MS) return;
    const median = this.#times.sort((a, b) => a - b)[(this.#times.length - 1) >> 1];
    this.#times = [];
    this.#quickWindows = median < QUICK_MS ? this.#quickWindows + 1 : 0;
    if (median > SLOW_MS) {
      if (this.#hasJustRisen) this.#windowsToRise *= 2;
      this.#steps = Math.min(MAX_STEPS, this.#steps + Math.ceil(Math.log(SLOW_MS / median) / Math.log(STEP)));
    }
    const canRise = this.#steps > 0 || (initial.mayRaiseBudget && this.quality(initial, true).splatBudget < MAX_BUDGET);
    this.#hasJustRisen = canRise && this.#quickWindows >= this.#windowsToRise;
    if (!this.#hasJustRisen) return;
    this.#steps--;
    this.#quickWindows = 0;
  }

  quality(initial: InitialQuality, isMoving: boolean): Quality {
    const steps = this.#steps;
    if (steps < 0 && initial.mayRaiseBudget)
      return { ...initial, splatBudget: Math.round(Math.min(MAX_BUDGET, initial.splatBudget * STEP ** steps)) };
    if (steps <= 0 || !isMoving) return initial;
    const lowered = (value: number, factor: number, min: number): number =>
      Math.max(Math.min(value, min), value * factor);
    return {
      pixelRatio: lowered(initial.pixelRatio, Math.sqrt(STEP ** Math.ceil(steps / 2)), MIN_PIXEL_RATIO),
      splatBudget: Math.round(lowered(initial.splatBudget, STEP ** Math.floor(steps / 2), MIN_BUDGET)),
    };
  }
}

function initialQuality(viewer: ViewerBase): InitialQuality {
  const given = parsePositive(viewer.attribute('splat-budget'));
  return {
    pixelRatio: Math.min(devicePixelRatio, MAX_PIXEL_RATIO),
    splatBudget: given ?? (matchMedia('(pointer: coarse)').matches ? PHONE_BUDGET : DESKTOP_BUDGET),
    mayRaiseBudget: given === undefined,
  };
}

export function adaptQuality(viewer: ViewerBase): void {
  const adaptive = new AdaptiveQuality();
  viewer.on('frame-time', (milliseconds) => adaptive.measure(milliseconds, initialQuality(viewer)));
  viewer.on('prepare', () => {
    viewer.loop.quality = adaptive.quality(initialQuality(viewer), viewer.loop.isMoving);
  });
}
