// The progress bar, the message, and the events that go with them. What is shown is derived from the present state.
import { ownDownloads } from '../../runtime/compile.js';
import type { Problem } from '../../runtime/errors.js';
import type { Progress } from '../../runtime/options.js';
import type { ViewerSource } from '../base/types.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Loading } from './loading.js';
import type { Poster } from './poster.js';

const WAITING: Problem = { code: 'read-failed', path: '', message: 'The server does not answer. Trying again…' };
/** The seconds without a byte before that message shows: after a failed request, and when requests only hang. */
const [DOWN_SECONDS, HUNG_SECONDS] = [2, 6];
/** Downloads are restarted after this many seconds. The time doubles at each try, so that a slow server can finish. */
const FIRST_RESTART_SECONDS = 10;
const HINT_MS = 3000;

export class Status {
  readonly #viewer: ViewerBase;
  readonly #loading: Loading;
  readonly #poster: Poster;
  readonly #explain: (error: unknown) => string;
  /** The texts that there are to show. The first of them that is not empty is shown. */
  readonly #texts = { hint: '', error: '', waiting: '' };
  #hintTimer: ReturnType<typeof setTimeout> | undefined;
  /**
   * Runs while bytes are expected. Ticks are counted instead of time, so a period when the page was frozen does not
   * count.
   */
  #clock: ReturnType<typeof setInterval> | undefined;
  #silentSeconds = 0;
  #restartSeconds = FIRST_RESTART_SECONDS;
  #streamedBytes = 0;
  #isWaiting = false;
  /** Whether a `read-failed` warning has been fired, and `recover` has not followed it yet. */
  #owesRecover = false;

  /** `explain` puts an error in a visitor's words. */
  constructor(viewer: ViewerBase, loading: Loading, poster: Poster, explain: (error: unknown) => string) {
    this.#viewer = viewer;
    this.#loading = loading;
    this.#poster = poster;
    this.#explain = explain;
    viewer.on('request', () => {
      this.#silentSeconds = 0;
      this.#restartSeconds = FIRST_RESTART_SECONDS;
      this.#setText('error', '');
    });
    viewer.on('progress', (progress) => this.#progressed(progress));
    viewer.on('warning', (warning) => this.#warn(warning));
    viewer.on('error', (error, source) => this.#failed(error, source));
    viewer.on('update', () => this.#update());
    viewer.on('drawn', () => this.#update());
  }

  /** Shows a text for a few seconds. */
  hint(text: string, milliseconds = HINT_MS): void {
    clearTimeout(this.#hintTimer);
    this.#hintTimer = setTimeout(() => this.#setText('hint', ''), milliseconds);
    this.#setText('hint', text);
  }

  /** Fires a `warning` and, unless the page prevents that, shows it for a few seconds. */
  warnBriefly(warning: Problem): void {
    if (this.#warn(warning)) this.hint(this.#explain(warning));
  }

  #setText(kind: 'hint' | 'error' | 'waiting', text: string): void {
    if (this.#texts[kind] === text) return;
    this.#texts[kind] = text;
    this.#viewer.dom.message.textContent = Object.values(this.#texts).find(Boolean) ?? '';
  }

  #progressed(progress: Progress): void {
    const bar = this.#viewer.dom.progress;
    if (progress.total) bar.value = progress.loaded / progress.total;
    else bar.removeAttribute('value');
    this.#silentSeconds = 0;
    this.#update();
    this.#viewer.emit('progress', progress);
  }

  #warn(warning: Problem): boolean {
    this.#owesRecover ||= warning.code === 'read-failed';
    return this.#viewer.emit('warning', warning);
  }

  #failed(error: unknown, source: ViewerSource | undefined): void {
    const message = this.#explain(error);
    if (!this.#viewer.emit('error', { error, message, source })) return;
    this.#setText('error', message);
    console.error(error);
  }

  #update(): void {
    const { context, dom, loop } = this.#viewer;
    const loading = this.#loading;
    const { loading: fetching = 0, failing = 0, fetchedBytes = 0 } = context.current?.renderer.stats.streaming ?? {};
    const isLoading = context.isActive && loading.isLoading;
    const isServerDown = (isLoading || failing > 0) && [loading.shown, loading.next].some((set) => set?.isServerDown);
    // The first frame may be waiting for the sort worker's files.
    const awaitsFrame = context.isActive && loading.awaitsPicture && loop.isOnScreen && !document.hidden;
    const expectsBytes = isLoading || awaitsFrame || isServerDown || fetching > 0;

    dom.progress.hidden = !isLoading && !(loading.hasPicture && this.#poster.isShown);
    if (!isLoading) dom.progress.removeAttribute('value');

    if (!expectsBytes || fetchedBytes !== this.#streamedBytes) this.#silentSeconds = 0;
    this.#streamedBytes = fetchedBytes;
    this.#runClock(expectsBytes);
    // The message does not flicker between tries: it stays until bytes arrive, or until none are expected.
    const delaySeconds = this.#isWaiting ? 1 : isServerDown ? DOWN_SECONDS : HUNG_SECONDS;
    this.#setWaiting(this.#silentSeconds >= delaySeconds);
    if (this.#owesRecover && !this.#isWaiting && failing === 0) {
      this.#owesRecover = false;
      this.#viewer.emit('recover', null);
    }
  }

  #setWaiting(isWaiting: boolean): void {
    if (isWaiting === this.#isWaiting) return;
    this.#isWaiting = isWaiting;
    this.#setText('waiting', isWaiting && this.#warn(WAITING) ? WAITING.message : '');
  }

  #runClock(runs: boolean): void {
    if (runs) {
      this.#clock ??= setInterval(() => this.#tick(), 1000);
    } else {
      clearInterval(this.#clock);
      this.#clock = undefined;
    }
  }

  #tick(): void {
    this.#silentSeconds++;
    this.#update();
    if (this.#silentSeconds < this.#restartSeconds) return;
    this.#restartSeconds *= 2;
    for (const giveUp of ownDownloads) giveUp();
    for (const set of [this.#loading.shown, this.#loading.next]) set?.restartDownloads();
  }
}
