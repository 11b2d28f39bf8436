// Tells a server that is unavailable for now, which is worth waiting for, from one that refuses.
import { AssetError } from '../../runtime/errors.js';
import type { LoadOptions } from '../../runtime/options.js';

export type Fetch = NonNullable<LoadOptions['fetch']>;

/** The viewer's own files are tried only this many times, since a page's policy may be what blocks them. */
const TRIES_FOR_OWN_FILES = 7;

const FROM_DISK =
  'A page that is opened from disk may not read other files. Serve its folder, such as with "npx splatpack view".';

/** A status of 0 stands for a request that got no reply. */
const isTemporary = (status: number): boolean => status === 0 || status >= 500 || status === 408 || status === 429;

const answers = (url: URL, mode: RequestMode): Promise<boolean> =>
  fetch(url, { method: 'HEAD', mode, cache: 'no-store' }).then(
    () => true,
    () => false,
  );

/** A request that CORS forbids fails just as one to a server that is down does. A `no-cors` request tells them apart. */
async function isForbidden(url: URL): Promise<boolean> {
  return url.origin !== location.origin && (await answers(url, 'no-cors')) && !(await answers(url, 'cors'));
}

/** Makes the requests of one source, and keeps track of how they end. */
export class NetworkWatch {
  /** Whether a request has gone to a server. */
  wasUsed = false;
  readonly #send: Fetch;
  readonly #base: string;
  /** The URLs whose last request failed in a way that may pass. */
  readonly #unavailable = new Set<string>();
  /** The last failure of the present try. */
  #failure: { url: URL; status: number } | null = null;

  /** Relative URLs keep `base`, though the page's address change, as it does with `history.pushState`. */
  constructor(base: string, send: Fetch = (url, init) => fetch(url, init)) {
    this.#base = base;
    this.#send = send;
  }

  get isServerDown(): boolean {
    return this.#unavailable.size > 0;
  }

  readonly fetch: Fetch = async (given, init) => {
    const url = new URL(given, this.#base);
    this.wasUsed ||= /^https?:/.test(url.protocol);
    // A page's own `fetch` gets the text that the page wrote, as long as that means the same.
    const response = await this.#send(this.#base === document.baseURI ? given : url.href, init).catch((cause) => {
      if (init.signal.aborted) throw cause;
      this.#record(url, 0);
      throw url.protocol === 'file:' ? new AssetError('uri-forbidden', '', FROM_DISK, { cause }) : cause;
    });
    this.#record(url, response.status, response.ok);
    return response;
  };

  #record(url: URL, status: number, isOk = false): void {
    if (!isOk) this.#failure = { url, status };
    if (isTemporary(status)) this.#unavailable.add(url.href);
    else this.#unavailable.delete(url.href);
  }

  /** Returns if the load, which has failed this many times, is worth another try. Otherwise it throws the reason. */
  async expectTemporary(error: unknown, failures: number): Promise<void> {
    const { code } = Object(error);
    const { url, status = 0 } = this.#failure ?? {};
    this.#failure = null;
    if ((code === 'module-unavailable' || code === 'worker-failed') && failures < TRIES_FOR_OWN_FILES) return;
    if (code !== 'read-failed' || !this.wasUsed || !isTemporary(status)) throw error;
    if (status > 0 || !url || !(await isForbidden(url))) return;
    const message = `${url.host} sends no CORS header, and so does not let other sites read this file.`;
    throw new AssetError(code, '', message, { cause: error });
  }
}
