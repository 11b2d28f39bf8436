/** A frame that takes longer than this drags, even on a display that is held to 30 Hz. One that is this quick has time to spare. */
const [SLOW_MS, QUICK_MS] = [36, 18];
/** Frames are judged together once they have taken this long. */
const WINDOW_MS = 300;
/** A step up is tried after so many quick windows in a row, and after twice as many each time that it was too much. */
const FIRST_PATIENCE = 4;
/** Each step leaves this much of the work: of the pixels and of the splats by turns. */
const STEP = 2 / 3;
const MOST_STEPS = 14;
const LEAST_PIXEL_RATIO = 0.5;
const [LEAST_BUDGET, MOST_BUDGET] = [100_000, 3_000_000];

export interface Quality {
  pixelRatio: number;
  splatBudget: number;
}

/** The quality before anything has been measured. */
export interface Start extends Quality {
  /** False if the page has set the budget. */
  mayRaiseBudget: boolean;
}

/** Trades pixels and splats for frames while the camera moves. A camera at rest gets no less than it started with. */
export class Governor {
  /** How many steps under the starting quality a moving camera is. Below zero, it has more splats than that. */
  #steps = 0;
  #times: number[] = [];
  #quickWindows = 0;
  #patience = FIRST_PATIENCE;
  #hasJustRisen = false;

  /** Takes the time from the start of a moving frame to that of the next. */
  measure(milliseconds: number, start: Start): void {
    this.#times.push(milliseconds);
    if (this.#times.length < 3 || this.#times.reduce((sum, time) => sum + time) < WINDOW_MS) return;
    const median = this.#times.sort((a, b) => a - b)[(this.#times.length - 1) >> 1];
    this.#times = [];
    this.#quickWindows = median < QUICK_MS ? this.#quickWindows + 1 : 0;
    if (median > SLOW_MS) {
      if (this.#hasJustRisen) this.#patience *= 2;
      this.#steps = Math.min(MOST_STEPS, this.#steps + Math.ceil(Math.log(SLOW_MS / median) / Math.log(STEP)));
    }
    const canRise = this.#steps > 0 || (start.mayRaiseBudget && this.quality(start, true).splatBudget < MOST_BUDGET);
    this.#hasJustRisen = canRise && this.#quickWindows >= this.#patience;
    if (!this.#hasJustRisen) return;
    this.#steps--;
    this.#quickWindows = 0;
  }

  quality(start: Start, isMoving: boolean): Quality {
    const steps = this.#steps;
    if (steps < 0 && start.mayRaiseBudget)
      return { ...start, splatBudget: Math.round(Math.min(MOST_BUDGET, start.splatBudget * STEP ** steps)) };
    if (steps <= 0 || !isMoving) return start;
    const lowered = (value: number, factor: number, least: number): number =>
      Math.max(Math.min(value, least), value * factor);
    return {
      pixelRatio: lowered(start.pixelRatio, Math.sqrt(STEP ** Math.ceil(steps / 2)), LEAST_PIXEL_RATIO),
      splatBudget: Math.round(lowered(start.splatBudget, STEP ** Math.floor(steps / 2), LEAST_BUDGET)),
    };
  }
}
