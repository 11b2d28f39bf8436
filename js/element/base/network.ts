// Distinguishes a server that is temporarily unavailable, and worth waiting for, from one that refuses a request.
import { AssetError } from '../../runtime/errors.js';
import type { LoadOptions } from '../../runtime/options.js';
import { isDenial, OWN_FILES, Retry, withRetries } from '../../runtime/retry.js';
import { pause } from '../../runtime/waiting.js';

export type Fetch = NonNullable<LoadOptions['fetch']>;

/** Someone is looking at the viewer, so it never waits longer than this between tries, unless the server asks it to. */
const MAX_DELAY_MS = 5000;
/** A host that seems to be misconfigured is asked this many more times, over about seven minutes. */
const MAX_PROBES = 20;

const FROM_DISK =
  'A page that is opened from disk may not read other files. Serve its folder, such as with "npx splatpack view".';

/** A status of 0 stands for a request that got no reply. */
const isTemporary = (status: number): boolean => status === 0 || (status >= 400 && !isDenial(status));

const isWebPage = ({ headers }: Response): boolean => /^text\/html/i.test(headers.get('content-type') ?? '');

const answers = (url: URL, mode: RequestMode): Promise<boolean> =>
  fetch(url, { method: 'HEAD', mode, cache: 'no-store' }).then(
    () => true,
    () => false,
  );

/** A request that CORS forbids fails just as one to a server that is down does. A `no-cors` request tells them apart. */
async function isForbidden(url: URL): Promise<boolean> {
  return url.origin !== location.origin && (await answers(url, 'no-cors')) && !(await answers(url, 'cors'));
}

/**
 * Never gives up during an outage. The viewer's own files get only the default tries, since a page's policy may block
 * them.
 */
class OutageRetry extends Retry {
  readonly #isOutage: () => boolean;

  constructor(isOutage: () => boolean) {
    super();
    this.#isOutage = isOutage;
  }

  override failed(error: unknown): boolean {
    return (super.failed(error) && OWN_FILES.includes(Object(error).code)) || this.#isOutage();
  }

  override get delayMs(): number {
    return Math.max(this.retryAfterMs, Math.min(MAX_DELAY_MS, super.delayMs));
  }
}

/** Makes the requests of one source, and keeps track of how they end. */
export class NetworkWatch {
  /** Whether a request has gone to a server. */
  wasUsed = false;
  readonly #send: Fetch;
  readonly #base: string;
  /** The URLs whose last request failed in a way that may be temporary. */
  readonly #unavailable = new Set<string>();
  /** The last failure of the present try. */
  #failure: { url: URL; status: number } | null = null;
  /** Whether the last try failed because the server was unavailable. */
  #isOutage = false;
  /** The last URL for which the host gave a web page, or no CORS header. */
  #suspect: URL | undefined;

  /** Relative URLs resolve against `base` even if the page's address changes, as it does with `history.pushState`. */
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
    if (response.ok && isWebPage(response)) this.#suspect = url;
    return response;
  };

  #record(url: URL, status: number, isOk = false): void {
    if (!isOk) this.#failure = { url, status };
    if (isTemporary(status)) this.#unavailable.add(url.href);
    else this.#unavailable.delete(url.href);
  }

  /** Runs a load again for as long as its server is unavailable, and a few times if the viewer's own files fail. */
  withRetries(load: (send: Fetch) => Promise<void>, send: Fetch, signal: AbortSignal): Promise<void> {
    const attempt = (retry: Retry): Promise<void> => load(retry.begin(send)).catch((error) => this.#diagnose(error));
    return withRetries(attempt, signal, new OutageRetry(() => this.#isOutage));
  }

  /** Finds out why a try has failed, and throws the reason. */
  async #diagnose(error: unknown): Promise<never> {
    const { code } = Object(error);
    const { url, status = 0 } = this.#failure ?? {};
    this.#failure = null;
    const lacksCors = code === 'read-failed' && url !== undefined && status === 0 && (await isForbidden(url));
    const isUnanswered = code === 'read-failed' && this.wasUsed && isTemporary(status) && !lacksCors;
    this.#isOutage = isUnanswered || (OWN_FILES.includes(code) && this.isServerDown);
    if (!lacksCors) throw error;
    this.#suspect = url;
    const message = `${url.host} sends no CORS header, and so does not let other sites read this file.`;
    throw new AssetError(code, '', message, { cause: error });
  }

  /**
   * A web page instead of a file, or a reply without CORS, is usually a lasting mistake. But a host also serves them
   * during a deployment. Resolves with whether the file has appeared since. Rejects when the signal aborts.
   */
  async recovers(signal: AbortSignal): Promise<boolean> {
    const retry = new Retry();
    const pastTheCache = { signal, cache: 'reload' };
    for (let probes = 0; this.#suspect && probes < MAX_PROBES; probes++) {
      retry.failed(null);
      await pause(retry.delayMs, signal);
      const response = await this.#send(this.#suspect.href, pastTheCache).catch(() => null);
      response?.body?.cancel().catch(() => {});
      if (response?.ok && !isWebPage(response)) return true;
    }
    return false;
  }
}
