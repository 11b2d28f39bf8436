import { expectArgument } from '../runtime/errors.js';

/** Calls `make` once, on first use. */
export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** Calls `make` once for each index below `size`. */
export function lazyList<T>(what: string, size: number, make: (index: number) => T): (index: number) => T {
  const made = new Map<number, T>();
  return (index) => {
    if (!made.has(index)) {
      const exists = Number.isInteger(index) && index >= 0 && index < size;
      expectArgument(exists, `There is no ${what} ${index}: the file has ${size}.`);
      made.set(index, make(index));
    }
    return made.get(index) as T;
  };
}

/** Gives `object` a read-only member for each of `makers`, which is made on first use. */
export function withLazyMembers<Known extends object, Made>(
  object: Known,
  makers: { [Name in keyof Made]: () => Made[Name] },
): Known & Made {
  for (const [name, make] of Object.entries<() => unknown>(makers)) {
    Object.defineProperty(object, name, { enumerable: true, get: lazy(make) });
  }
  return object as Known & Made;
}
