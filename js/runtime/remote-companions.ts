// Fetching the files that an asset from the network refers to.
import { type CompanionOpener, fetchChannel } from './channel.js';
import { AssetError, quote } from './errors.js';
import type { LoadOptions } from './options.js';

function parseUrl(url: string, base: string | URL | undefined): URL | undefined {
  try {
    return new URL(url, base);
  } catch {
    return undefined;
  }
}

/**
 * Returns the base URLs to try for companions, the likeliest first. A redirect usually moves a whole folder, as from
 * /latest/ to /v7/. But a redirect that adds a query has probably signed a single file, so each companion needs its own
 * redirect.
 */
function basesOf(requested: string, answered: string): URL[] {
  const [from, to] = [requested, answered].map((url) => parseUrl(url, globalThis.location?.href));
  const isSigned = Boolean(to?.search) && to?.search !== from?.search;
  if (to && isSigned) to.search = '';
  const bases = (isSigned ? [from, to] : [to, from]).filter((base) => base !== undefined);
  // A token in the query may be for the whole folder. If it is for the one file, the others may be public.
  return bases.flatMap((base) => (base.search ? [base, new URL(base.href.split('?')[0])] : base));
}

const isRelative = (uri: string): boolean => !parseUrl(uri, undefined) && !/^\s*[/\\]/.test(uri);

/** `answered` is where redirects led from `requested`. */
export function remoteCompanions(requested: string, answered: string, options: LoadOptions): CompanionOpener {
  let bases = basesOf(requested, answered);
  return async (uri, signal) => {
    const failures = new Map<string, unknown>();
    for (const base of bases) {
      const url = parseUrl(uri, base);
      if (url && isRelative(uri)) url.search ||= base.search;
      if (!url || failures.has(url.href)) continue;
      if (!/^https?:$/.test(url.protocol) && url.protocol !== base.protocol) {
        throw new AssetError('uri-forbidden', '', `A file from the network may not refer to ${quote(uri)}.`);
      }
      try {
        const { channel } = await fetchChannel(url.href, { ...options, signal });
        // An asset's files are stored together, so after one success no other base is tried.
        if (isRelative(uri)) bases = [base];
        return channel;
      } catch (error) {
        if (!(error instanceof AssetError)) throw error;
        failures.set(url.href, error);
        // The server may have asked for a pause.
        if (error.status === 429 || error.status === 503) break;
      }
    }
    const [first] = failures.values();
    throw (
      first ??
      new AssetError('companion-unavailable', '', `${quote(uri)} has no URL from here.`, {
        option: 'resolve',
        hint: 'Pass resolve(uri).',
      })
    );
  };
}

/** The error for a file that neither the source nor the caller's `resolve` can supply. */
export function missingCompanion(uri: string, { resolve }: LoadOptions): AssetError {
  const hint = resolve ? 'resolve(uri) gave nothing for it.' : 'Load it by URL, or pass resolve(uri).';
  return new AssetError('companion-unavailable', '', `The asset needs the file ${quote(uri)}.`, {
    option: 'resolve',
    hint,
  });
}
