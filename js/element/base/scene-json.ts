// Fetches a scene.json once for both of its readers: the element takes its settings, and the renderer its data.
import { importFeature } from '../../runtime/compile.js';
import type { Problem } from '../../runtime/errors.js';
import { nameOf } from '../../runtime/source.js';
import { forwardAbort, untilAborted } from '../../runtime/waiting.js';
import type { CheckedSettings } from '../settings/types.js';
import type { Fetch } from './network.js';
import type { ViewerSource } from './types.js';
import type { ViewerBase } from './viewer-base.js';

export const isSceneJson = ({ source }: ViewerSource): boolean =>
  (typeof source === 'string' || source instanceof URL) && /(^|\/)scene\.json$/i.test(nameOf(source));

export class SceneJsonFetcher {
  /** `undefined` until the file has arrived. */
  settings: CheckedSettings | undefined;
  readonly #viewer: ViewerBase;
  readonly #source: string;
  readonly #base: string;
  readonly #send: Fetch;
  /** The request that was made ahead of the renderer's, until the renderer takes it. */
  #early: { response: Promise<Response>; controller: AbortController } | undefined;
  #hasAsked = false;
  /** The settings as the file last had them. It is fetched again after a lost device, and may not have changed. */
  #text: string | undefined;

  constructor(viewer: ViewerBase, source: string, base: string, send: Fetch) {
    this.#viewer = viewer;
    this.#source = source;
    this.#base = base;
    this.#send = send;
  }

  get #url(): URL {
    return new URL(this.#source, this.#base);
  }

  /** Asks for the file without waiting for a renderer, since the poster is needed even if there will be none. */
  start(): void {
    if (this.#hasAsked) return;
    const controller = new AbortController();
    this.#early = { response: this.#request({ signal: controller.signal }), controller };
    // The renderer reports the failure when it takes the request.
    this.#early.response.catch(() => {});
  }

  /** Ends a request that no renderer has taken. */
  cancel(): void {
    this.#early?.controller.abort();
    this.#early = undefined;
    this.#hasAsked = false;
  }

  /** The renderer's `fetch`. It gets the file only once the settings have been read. */
  readonly fetch: Fetch = (url, init) => {
    if (url !== this.#source) return this.#send(url, init);
    const early = this.#early;
    this.#early = undefined;
    if (early) forwardAbort(init.signal, early.controller);
    return early?.response ?? this.#request(init);
  };

  async #request(init: Parameters<Fetch>[1]): Promise<Response> {
    this.#hasAsked = true;
    const importing = importFeature(import('../settings/read.js')).catch(this.#warn);
    // This is the only file that keeps its name when a scene is published again, so it must not come from a cache.
    const fresh = { cache: 'no-cache', ...init };
    const response = await (this.#takePrefetched(init.signal) ?? this.#send(this.#source, fresh));
    // The renderer reports a file that is missing or is not JSON.
    const reading = response.ok ? response.clone().json() : undefined;
    const [json, reader] = await Promise.all([reading?.catch(() => {}), importing]);
    const text = JSON.stringify(json?.settings);
    if (json && reader && text !== this.#text) {
      this.#text = text;
      this.settings = reader.readSettings(json.settings, this.#baseOf(response), this.#warn);
      this.#viewer.update();
    }
    return response;
  }

  /** A redirect moves the whole folder, unless it changes the query: then it has signed this one file. */
  #baseOf({ url }: Response): URL {
    const answered = new URL(url, this.#url);
    return answered.search === this.#url.search ? answered : this.#url;
  }

  /** A published page asks for the file while the element's script is still on its way. See js/publish/page.ts. */
  #takePrefetched(signal: AbortSignal): Promise<Response> | undefined {
    const { element } = this.#viewer;
    const { prefetched } = element;
    delete element.prefetched;
    return prefetched && prefetched.url === this.#url.href ? untilAborted(prefetched.response, signal) : undefined;
  }

  /** Also logs to the console, because a page without a script has no listener for the event. */
  readonly #warn = (warning: Problem): void => {
    if (this.#viewer.emit('warning', warning)) console.warn(warning.message);
  };
}
