// The lead's side of decoding one file on several workers: it cuts the file into slices, and deals them out.
import { onAbort, untilAborted } from '../../runtime/abort.js';
import { buffersBehind } from '../../runtime/buffers.js';
import { Link, portOf } from '../../runtime/link.js';
import { PackedPlane } from '../../wasm/splat/planes.js';
import type { Palette } from '../parts.js';
import type { Column, Dealer, PaletteSection, Piece, Recipe, Section } from '../reader.js';
import type { SinkPlan, Tally } from '../sink.js';
import type { Orders, Request } from './hand.js';

/** Few enough that a scene grows smoothly on screen, and that the last of them is soon done. */
export const SLICE_SPLATS = 32768;

/** So many splats make another worker worth its start. A SOG's cost ten times as much to decode as a PLY's. */
const SPLATS_FOR_HAND = { light: 8 * SLICE_SPLATS, heavy: 2 * SLICE_SPLATS };
/** Enough that a hand does not wait for a message. */
const [SLICES_AHEAD, BANDS_AHEAD] = [2, 4];
const PIXEL_BYTES = 4;

class RemoteHand {
  /** Orders that it has not answered yet. */
  waiting = 0;
  /** The compressed bytes of the images that it has been given. */
  imageBytes = 0;
  recipe: Recipe | null = null;
  tally: Tally | null = null;
  readonly port: MessagePort;
  readonly link: Link<Request, never>;

  constructor(port: MessagePort) {
    this.port = port;
    this.link = new Link(portOf(port), () => {});
  }

  order<Name extends keyof Orders>(
    name: Name,
    args: Parameters<Orders[Name]>[0],
    moved: readonly Uint8Array[] = [],
  ): ReturnType<Orders[Name]> {
    this.waiting++;
    const answer = this.link.ask({ name, args }, buffersBehind(moved)).finally(() => this.waiting--);
    // An answer may be a failure long before its turn comes to be awaited.
    answer.catch(() => {});
    return answer as ReturnType<Orders[Name]>;
  }
}

/** Of equals the last, because the first is the lead's own worker. */
const least = (hands: readonly RemoteHand[], measure: 'waiting' | 'imageBytes'): RemoteHand =>
  hands.reduce((best, hand) => (hand[measure] <= best[measure] ? hand : best));

/** The piece may be a view of a whole file, so what is to move is copied. */
function portable(piece: Piece): Piece {
  const { bytes, stored } = piece;
  if (!stored) return { ...piece, bytes: bytes.slice() };
  const entry = stored.bytes.slice();
  const start = bytes.byteOffset - stored.bytes.byteOffset;
  return { ...piece, bytes: entry.subarray(start, start + bytes.length), stored: { ...stored, bytes: entry } };
}

/** The bytes of `count` splats from splat `offset` on, in buffers that may be transferred. */
async function cut(column: Column, offset: number, count: number): Promise<Uint8Array[]> {
  if ('nextBand' in column) return [await column.nextBand()];
  const { bytes, rowBytes, rowSplats = 1 } = column;
  const [from, to] = [offset, offset + count].map((splat) => Math.ceil(splat / rowSplats) * rowBytes);
  return 'subarray' in bytes ? [bytes.slice(from, to)] : bytes.takeAway(to - from, 'the splats');
}

export class Crew {
  readonly #ask: (count: number) => Promise<MessagePort[]>;
  readonly #signal: AbortSignal;
  #plan!: SinkPlan;
  #size = 1;
  #hired: Promise<RemoteHand[]> | undefined;
  readonly #inFlight = new Set<Promise<void>>();
  #dealt = 0;
  #images = 0;

  constructor(ask: (count: number) => Promise<MessagePort[]>, signal: AbortSignal) {
    this.#ask = ask;
    this.#signal = signal;
    onAbort(signal, () => this.dismiss());
  }

  /** Says what is to be decoded. Hands are hired when there is work for them. */
  takeOn(plan: SinkPlan, { heavy }: { heavy: boolean }): void {
    this.#plan = plan;
    this.#size = Math.ceil(plan.header.count / SPLATS_FOR_HAND[heavy ? 'heavy' : 'light']) || 1;
  }

  /** Asks for the hands, if that has not been done. */
  hire(): void {
    this.#hired ??= this.#ask(this.#size).then((ports) => ports.map((port) => new RemoteHand(port)));
    this.#hired.catch(() => {});
  }

  #hands(): Promise<RemoteHand[]> {
    this.hire();
    return untilAborted(this.#hired as Promise<RemoteHand[]>, this.#signal);
  }

  async #handFor(piece: Piece): Promise<RemoteHand> {
    const hand = least(await this.#hands(), 'imageBytes');
    hand.imageBytes += piece.bytes.length;
    return hand;
  }

  async decodePiece(piece: Piece): Promise<Uint8Array> {
    const hand = await this.#handFor(piece);
    const moving = portable(piece);
    return hand.order('decodePiece', moving, [moving.bytes]);
  }

  async #openBands(piece: Piece): Promise<Column> {
    const hand = await this.#handFor(piece);
    const [id, moving] = [this.#images++, portable(piece)];
    const opened = hand.order('openImage', { id, piece: moving }, [moving.bytes]);
    const ahead: Promise<Uint8Array>[] = [];
    let left = this.#plan.header.count;
    const orderAhead = (): void => {
      for (; left > 0 && ahead.length < BANDS_AHEAD; left -= SLICE_SPLATS) {
        const bytes = PIXEL_BYTES * Math.min(left, SLICE_SPLATS);
        ahead.push(hand.order('nextBand', { id, bytes, isLast: left <= SLICE_SPLATS }));
      }
    };
    orderAhead();
    return {
      async nextBand() {
        const [band] = ahead.splice(0, 1);
        orderAhead();
        await opened;
        return band;
      },
    };
  }

  async #deal({ recipe, count: total, columns, labels }: Section): Promise<void> {
    const hands = await this.#hands();
    for (let offset = 0; offset < total; offset += SLICE_SPLATS) {
      const count = Math.min(SLICE_SPLATS, total - offset);
      const arrays: Uint8Array[][] = [];
      for (const column of columns) arrays.push(await cut(column, offset, count));
      while (this.#inFlight.size >= SLICES_AHEAD * hands.length) await Promise.race(this.#inFlight);
      const hand = least(hands, 'waiting');
      const start = hand.recipe === recipe ? undefined : { recipe, plan: this.#plan };
      const slice = { start, first: this.#dealt, offset, count, arrays, labels };
      hand.recipe = recipe;
      this.#dealt += count;
      // One that fails stays in the set, and so fails whoever waits next.
      const decoding: Promise<void> = hand.order('decodeSlice', slice, arrays.flat()).then((tally) => {
        hand.tally = tally;
        this.#inFlight.delete(decoding);
      });
      decoding.catch(() => {});
      this.#inFlight.add(decoding);
    }
  }

  async #decodePalette({ recipe, entries, arrays, labelMask }: PaletteSection): Promise<Palette> {
    const plan = { ...this.#plan, shPlanes: { layout: true, baseColor: false, sh5: false } };
    const hand = least(await this.#hands(), 'waiting');
    const planes = await hand.order('decodeAside', { recipe, plan, count: entries, arrays }, arrays);
    return { entries, labelMask, words: new Uint32Array(planes[PackedPlane.shPlane]) };
  }

  /** Has the whole scene decoded, and gives what each hand has seen. With `onPalette`, SH stays a palette. */
  async dealOut(
    deal: (dealer: Dealer) => Promise<void>,
    onPalette: ((palette: Palette) => Promise<void>) | null,
  ): Promise<Tally[]> {
    await deal({
      expandsSh: this.#plan.header.shDegree > 0 && this.#plan.shPlanes.layout,
      deal: (section) => this.#deal(section),
      openBands: (piece) => this.#openBands(piece),
      keepPalette: onPalette && (async (section) => onPalette(await this.#decodePalette(section))),
    });
    await Promise.all(this.#inFlight);
    return ((await this.#hired) ?? []).flatMap(({ tally }) => tally ?? []);
  }

  dismiss(): void {
    const letGo = ({ link, port }: RemoteHand): void => {
      link.break(new Error('The load has ended.'));
      port.close();
    };
    this.#hired?.then((hands) => hands.forEach(letGo)).catch(() => {});
  }
}
