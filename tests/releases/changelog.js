// The breaking changes that CHANGELOG.md records. Nothing else lets a test accept a difference from a release.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/data.js';

/** What may change. Stored files, planes and pictures have no kind, so nothing can excuse a change to them. */
const KINDS = ['name', 'flag', 'default', 'setting', 'code', 'version', 'example', 'example-types'];

const COMMENT = /<!--(.*?)-->/gs;
const markerOf = (kind, id) => `<!-- ${kind}: ${id} -->`;

/**
 * The markers of a changelog, as `{ kind, id }`. A breaking change is a list item under the heading "Breaking changes".
 * It says what changed, then "Upgrade:" and the step, and has a marker for each difference that the tests find.
 */
function readMarkers(text) {
  const markers = [];
  for (const section of text.split(/^(?=#+ )/m)) {
    for (const entry of section.split(/^(?=- )/m)) {
      const isBreak = /^#+ Breaking changes\n/.test(section) && entry.startsWith('- ');
      const hasStep = /\w.*\sUpgrade:\s+\S/s.test(entry.replace(COMMENT, ''));
      assert.ok(!isBreak || hasStep, `This breaking change needs "Upgrade:" and its step:\n${entry}`);
      for (const [marker, content] of entry.matchAll(COMMENT)) {
        const [, kind, id] = /^ ([\w-]+): (.+) $/.exec(content) ?? [];
        assert.ok(isBreak, `${marker} is not in an entry under "Breaking changes".`);
        assert.ok(KINDS.includes(kind), `${marker} cannot be excused. The kinds that can are: ${KINDS.join(', ')}.`);
        markers.push({ kind, id });
      }
    }
  }
  return markers;
}

export class Changelog {
  #markers;

  constructor(text) {
    this.#markers = readMarkers(text);
  }

  records(kind, id) {
    return this.#markers.some((marker) => marker.kind === kind && marker.id === id);
  }

  /**
   * Fails unless the recorded breaks of a kind are exactly those that were found, in all releases together. Each of
   * `found` has an `id`, and may have a `detail` for the message.
   */
  assertBreaks(kind, found) {
    const unrecorded = found.filter(({ id }) => !this.records(kind, id));
    const stale = this.#markers.filter((marker) => marker.kind === kind && !found.some(({ id }) => id === marker.id));
    const problems = [...unrecorded.map((one) => unrecordedMessage(kind, one)), ...stale.map(staleMessage)];
    if (problems.length > 0) assert.fail([...new Set(problems)].join('\n'));
  }

  /** Runs one of a release's examples. It must fail if its break is recorded, and pass otherwise. */
  async assertExample(id, run) {
    const isRecorded = this.records('example', id);
    try {
      await run();
    } catch (error) {
      if (isRecorded) return;
      assert.fail(unrecordedMessage('example', { id, detail: error.message }));
    }
    if (isRecorded) assert.fail(staleMessage({ kind: 'example', id }));
  }
}

const unrecordedMessage = (kind, { id, detail }) =>
  `A release's programs would break. Undo that, or add ${markerOf(kind, id)} to an entry under "Breaking changes" in ` +
  `CHANGELOG.md.${detail ? `\n  ${detail}` : ''}`;

const staleMessage = ({ kind, id }) => `${markerOf(kind, id)} matches no break. Remove it from CHANGELOG.md.`;

export const changelog = new Changelog(readFileSync(join(root, 'CHANGELOG.md'), 'utf8'));
