// Tells a server that is away, which is worth waiting for, from one that refuses.
import { AssetError } from '../runtime/errors.js';
import type { LoadOptions } from '../runtime/options.js';

type Fetch = NonNullable<LoadOptions['fetch']>;

/** The viewer's own files are waited for so many times. A page's policy may be what keeps them away. */
const TRIES_FOR_OWN_FILES = 7;

const isPassing = (status: number): boolean => status >= 500 || status === 408 || status === 429;

const answers = (url: string, mode: RequestMode): Promise<boolean> =>
  fetch(url, { method: 'HEAD', mode, cache: 'no-store' }).then(
    () => true,
    () => false,
  );

/** A request that CORS forbids fails just as one to a server that is down does. One whose reply is not read tells them apart. */
async function isForbidden(url: string): Promise<boolean> {
  const isForeign = new URL(url, document.baseURI).origin !== location.origin;
  return isForeign && (await answers(url, 'no-cors')) && !(await answers(url, 'cors'));
}

/** Watches the requests of one try at a load. */
export class NetworkWatch {
  readonly #send: Fetch;
  #wasUsed = false;
  /** Its status is 0 if there was no reply. */
  #failure: { url: string; status: number } | null = null;

  constructor(send: Fetch = (url, init) => fetch(url, init)) {
    this.#send = send;
  }

  readonly fetch: Fetch = async (url, init) => {
    this.#wasUsed ||= /^https?:/.test(new URL(url, document.baseURI).protocol);
    const response = await this.#send(url, init).catch((error) => {
      if (!init.signal.aborted) this.#failure = { url, status: 0 };
      throw error;
    });
    if (!response.ok) this.#failure = { url, status: response.status };
    return response;
  };

  /** Returns if the load, which has failed so many times, is worth another try. Otherwise it throws the reason. */
  async expectPassing(error: unknown, failures: number): Promise<void> {
    const { code } = Object(error);
    if ((code === 'module-unavailable' || code === 'worker-failed') && failures < TRIES_FOR_OWN_FILES) return;
    if (code !== 'read-failed' || !this.#wasUsed) throw error;
    const { url, status = 0 } = this.#failure ?? {};
    if (status > 0 && !isPassing(status)) throw error;
    if (status > 0 || !url || !(await isForbidden(url))) return;
    const { host } = new URL(url, document.baseURI);
    const cure = 'Download the file and open that, or ask the owner of the server to allow CORS.';
    throw new AssetError(code, '', `${host} does not let other sites read this file. ${cure}`, { cause: error });
  }
}
