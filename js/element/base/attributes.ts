// Reads what a page gives the element. An attribute that does not parse counts as absent, as HTML's own do.
import { finiteNumbers } from '../../runtime/values.js';
import type { Vec3 } from '../../splat/types.js';
import type { Pose } from '../settings/types.js';

/** Parses "0 1.4 -2". Commas are ignored, and so is the unit in `<model-viewer>`'s "0m 1.4m -2m". */
export function parsePoint(text: string | null | undefined): Vec3 | undefined {
  const numbers =
    text
      ?.trim()
      .split(/[\s,]+/)
      .map(parseNumber) ?? [];
  return numbers.length === 3 && numbers.every(Number.isFinite) ? (numbers as Vec3) : undefined;
}

/** Parses "0.5", "0.5m" or "30deg". The result is NaN for any other text. */
export const parseNumber = (text: string | null): number => Number(text?.trim().replace(/(deg|m)$/, '') || Number.NaN);

/** A number above zero and under `end`. */
export function parsePositive(text: string | null, end = Number.POSITIVE_INFINITY): number | undefined {
  const value = parseNumber(text);
  return value > 0 && value < end ? value : undefined;
}

/** A copy of a pose that a script has given. Unlike an attribute, a wrong one throws. */
export function readPose(pose: Pose | undefined): Pose {
  const [position, target] = (['position', 'target'] as const).map(
    (name) => finiteNumbers(pose?.[name], 3, name) as Vec3,
  );
  return { position, target };
}

/** The first of `words` is the default. */
export function parseKeyword<Word extends string>(text: string | null, words: readonly Word[]): Word {
  return words.find((word) => word === text?.trim().toLowerCase()) ?? words[0];
}

/** Gives a class a property for each attribute. Those of `switches` are booleans, and the others text. */
export function reflect(prototype: HTMLElement, texts: readonly string[], switches: readonly string[]): void {
  for (const name of [...texts, ...switches]) {
    const isSwitch = switches.includes(name);
    Object.defineProperty(prototype, propertyOf(name), {
      get(this: HTMLElement) {
        return isSwitch ? this.hasAttribute(name) : (this.getAttribute(name) ?? '');
      },
      set(this: HTMLElement, value: unknown) {
        if (isSwitch) this.toggleAttribute(name, Boolean(value));
        else if (value === null || value === undefined) this.removeAttribute(name);
        else this.setAttribute(name, String(value));
      },
    });
  }
}

const propertyOf = (name: string): string => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

/**
 * A property that a script assigned before the element was defined would hide the class's own, so it is assigned again.
 */
export function upgradeProperties(element: HTMLElement, names: readonly string[]): void {
  for (const property of names.map(propertyOf).filter((name) => Object.hasOwn(element, name))) {
    const value = Reflect.get(element, property);
    Reflect.deleteProperty(element, property);
    Reflect.set(element, property, value);
  }
}
