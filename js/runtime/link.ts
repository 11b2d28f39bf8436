import { ArgumentError, AssetError, describe, errorOf, type Problem, plainProblem } from './errors.js';

/** One end of a message channel, in a page, a web worker or Node. */
export interface Port {
  post(message: unknown, transfer: Transferable[]): void;
  onMessage(listener: (message: unknown) => void): void;
}

export const portOf = (port: MessagePort): Port => ({
  post: (message, transfer) => port.postMessage(message, transfer),
  onMessage(listener) {
    port.onmessage = (event) => listener(event.data);
  },
});

/** Answers a request. What it pushes to `transfer` moves with the answer instead of being copied. */
export type Responder<Request> = (request: Request, transfer: Transferable[]) => unknown;

// Structured cloning keeps a TypeError, but would strip our own errors of their class and fields.
type SerializedError =
  { problem: Problem } | { argument: ConstructorParameters<typeof ArgumentError> } | { thrown: Error };
type Message<Request> = { id: number } & ({ request: Request } | { value: unknown } | SerializedError);

function toFailure(thrown: unknown): SerializedError {
  if (thrown instanceof AssetError) return { problem: plainProblem(thrown) };
  if (thrown instanceof ArgumentError) return { argument: [thrown.message, thrown.option] };
  return { thrown: thrown instanceof TypeError ? new TypeError(thrown.message) : new Error(describe(thrown)) };
}

/** Requests and answers over a port, in both directions. */
export class Link<Outgoing, Incoming> {
  readonly #port: Port;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(reason: unknown): void }>();
  #nextId = 0;
  #broken: Error | undefined;

  constructor(port: Port, respond: Responder<Incoming>) {
    this.#port = port;
    port.onMessage(async (data) => {
      const message = data as Message<Incoming>;
      if (!('request' in message)) return this.#settle(message);
      try {
        const transfer: Transferable[] = [];
        port.post({ id: message.id, value: await respond(message.request, transfer) }, transfer);
      } catch (thrown) {
        port.post({ id: message.id, ...toFailure(thrown) }, []);
      }
    });
  }

  #settle(answer: { id: number } & ({ value: unknown } | SerializedError)): void {
    const waiting = this.#waiting.get(answer.id);
    this.#waiting.delete(answer.id);
    if ('value' in answer) waiting?.resolve(answer.value);
    else if ('thrown' in answer) waiting?.reject(answer.thrown);
    else waiting?.reject('problem' in answer ? errorOf(answer.problem) : new ArgumentError(...answer.argument));
  }

  ask(request: Outgoing, transfer: Transferable[] = []): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#broken) throw this.#broken;
      const id = this.#nextId++;
      this.#port.post({ id, request }, transfer);
      this.#waiting.set(id, { resolve, reject });
    });
  }

  /** Rejects every request that is waiting, and every later one. */
  break(reason: Error): void {
    this.#broken ??= reason;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }
}
