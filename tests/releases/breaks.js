// What today would break a program that follows a release's manual. Each break has an `id` that names what was lost,
// which is what CHANGELOG.md records. declarations.js has the terms for types.
import { isDeepStrictEqual } from 'node:util';
import { ABSENT, OR } from './declarations.js';

/** Who makes a value: a program may be given less than before by us, or be asked for more than before. */
const [OURS, THEIRS, EITHER] = ['ours', 'theirs', 'either'];
const OPPOSITE = { [OURS]: THEIRS, [THEIRS]: OURS, [EITHER]: EITHER };

const NOTHING = ['null', 'undefined', ABSENT];
const isShape = (alternative) => alternative.startsWith('#');
const isParameter = (part) => /\(\d+\)$/.test(part);

/** The name that a program spells to use a part or a literal. A parameter or a symbol, for example, has none. */
const nameIn = (text) => /^(?:value |type |\.|')([a-z][\w-]*)'?$/i.exec(text)?.[1];

/** Whether `wide` is a primitive that has `narrow` among its values. */
const includes = (wide, narrow) =>
  (wide === 'unknown' && !narrow.startsWith('(')) ||
  (wide === 'string' && narrow.startsWith("'")) ||
  (wide === 'number' && !Number.isNaN(Number(narrow)));

function makerOfPart(part, maker) {
  if (part.startsWith('value ')) return OURS;
  return isParameter(part) ? OPPOSITE[maker] : maker;
}

/** Such as "Placement.opacity". Primes only tell apart the shapes of one name. */
const placeOf = (key, part) => `${key.replaceAll("'", '')}${part.startsWith('.') ? '' : ' '}${part}`;

/**
 * Nothing that the manual's `names` reach may be dropped or narrowed, and what is added must ask nothing of a program.
 */
export function findDeclarationBreaks(released, today, names) {
  const compared = new Map();
  const shown = new Set(names);
  const isHeld = (text) => !nameIn(text) || shown.has(nameIn(text));

  function* inType(place, before, now, maker) {
    const [old, current] = [before.split(OR), now.split(OR)];
    for (const alternative of old.filter(isHeld)) {
      const shapes = current.filter(isShape);
      if (isShape(alternative) && shapes.length > 0) {
        const outcomes = shapes.map((shape) => inShape(alternative.slice(1), shape.slice(1), maker));
        yield* outcomes.reduce((best, outcome) => (outcome.length < best.length ? outcome : best));
      } else if (!current.some((one) => one === alternative || (maker !== OURS && includes(one, alternative)))) {
        yield `${place} lost ${alternative}`;
      }
    }
    if (maker !== OURS || old.includes('void')) return;
    for (const nothing of NOTHING)
      if (current.includes(nothing) && !old.includes(nothing)) yield `${place} may be ${nothing}`;
  }

  function* inParts(key, now, maker) {
    const before = released.shapes[key];
    for (const [part, type] of Object.entries(before).filter(([part]) => isHeld(part))) {
      if (part in now) yield* inType(placeOf(key, part), type, now[part], makerOfPart(part, maker));
      else yield `${placeOf(key, part)} is gone`;
    }
    for (const [part, type] of Object.entries(now)) {
      // No program calls an overload that is new.
      const isOfNewSignature = /^(call|new)\d*\(/.test(part) && !(part.replace(/\(.*/, '()') in before);
      const isAsked =
        !(part in before) && !isOfNewSignature && makerOfPart(part, maker) === THEIRS && !type.includes(ABSENT);
      if (isAsked) yield `${placeOf(key, part)} is now required`;
    }
  }

  /** Programs do not make objects that have methods, such as a `Placement`; they only hand ours back. */
  function hasMethod(shape) {
    const isMethod = (type) => 'call()' in (released.shapes[type.slice(1)] ?? {});
    return Object.entries(shape).some(([part, type]) => part.startsWith('.') && isMethod(type));
  }

  function inShape(oldKey, newKey, maker) {
    const pair = [oldKey, newKey, maker].join();
    if (!compared.has(pair)) {
      const ownMaker = hasMethod(released.shapes[oldKey]) ? OURS : maker;
      // A shape may refer to itself.
      compared.set(pair, []);
      compared.set(pair, [...new Set(inParts(oldKey, today.shapes[newKey] ?? {}, ownMaker))]);
    }
    return compared.get(pair);
  }

  const ids = released.entries.flatMap((entry) => inShape(entry, entry, EITHER));
  return [...new Set(ids)].map((id) => ({ id }));
}

/** The documented values that an entry declared, and that its module `exported` lacks. */
export function findMissingExports(entry, { shapes }, exported, names) {
  return Object.keys(shapes[entry])
    .filter((part) => part.startsWith('value ') && names.includes(nameIn(part)) && !(nameIn(part) in exported))
    .map((part) => ({ id: `${placeOf(entry, part)} is gone` }));
}

/** The values of `recorded` that differ in `today`. The `id` has the old value, so it excuses no later change. */
export function findChangedValues(recorded, today, prefix = '') {
  return Object.entries(recorded)
    .filter(([name, value]) => !isDeepStrictEqual(today[name], value))
    .map(([name, value]) => ({
      id: `${prefix}${name} was ${JSON.stringify(value)}`,
      detail: `It is now ${JSON.stringify(today[name])}.`,
    }));
}

/** The packages of which a version is no longer accepted. Any new range counts, unless it only lowers a `>=`. */
export function findNarrowedVersions(recorded, today) {
  const isMinimum = (range) => /^>=[\d.]+$/.test(range);
  const isWider = (before, now) =>
    now === undefined ||
    (isMinimum(before) && isMinimum(now) && now.localeCompare(before, 'en', { numeric: true }) < 0);
  const held = Object.entries(recorded).filter(([name, range]) => !isWider(range, today[name]));
  return findChangedValues(Object.fromEntries(held), today);
}
