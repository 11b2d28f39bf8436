// The part of editing that every page has: the members of a placement, and the code that fetches the rest.
import { expectArgument } from '../../runtime/errors.js';
import type { Editable, UniformValue } from '../base/edit-types.js';
import type { LazyFeature } from '../base/feature.js';
import { lengthOf, readUniform, sameValue } from '../base/settings.js';
import type { Editor, EditorMaker, EditTarget, SplatEdits } from '../edit/editor.js';

export interface EditsOwner {
  readonly editing: LazyFeature<EditorMaker>;
}

export class Edits {
  /** The modifier's uniforms. Each modifier gets a new object. */
  uniforms: Editable['uniforms'] = {};
  readonly methods: Omit<Editable, 'uniforms'> = {
    select: (query) => this.#use((editor) => editor.select(query)),
    setState: (indices, state) => this.#use((editor) => editor.setState(indices, state)),
    update: (first, splats) => this.#use((editor) => editor.replace(first, splats)),
  };
  readonly #owner: EditsOwner;
  readonly #target: EditTarget;
  #editor: Editor | null = null;
  /** Edits taken over from a placement of an earlier renderer. */
  #inherited: SplatEdits | undefined;
  /** The number of calls that are waiting for the editing code. */
  #waiting = 0;
  #hasEnded = false;

  constructor(owner: EditsOwner, target: EditTarget) {
    this.#owner = owner;
    this.#target = target;
  }

  /** Whether splats would be drawn as the settings say. */
  get isReady(): boolean {
    return this.#waiting === 0 && !this.#editor?.compiling;
  }

  get busy(): boolean {
    return !this.isReady || Boolean(this.#editor?.busy);
  }

  async ready(): Promise<void> {
    if (!this.isReady) await this.#use((editor) => editor.compiling);
  }

  /** Begins, with the states, updates and uniforms of `previous` if there is one. */
  start(previous: Edits | undefined): void {
    if (previous) this.#inherited = previous.#editor?.edits ?? previous.#inherited;
    this.follow('modifier');
    // The new placement may have been given another modifier.
    if (previous && sameValue(previous.#target.placement.modifier, this.#target.placement.modifier)) {
      Object.assign(this.uniforms, previous.uniforms);
    }
  }

  /** `name` is a setting that has changed. */
  follow(name: string): void {
    if (name !== 'modifier' && name !== 'regions' && name !== 'highlight') return;
    const { modifier, regions } = this.#target.placement;
    if (name === 'modifier') this.uniforms = this.#watched({ ...modifier?.uniforms });
    // The feature reports its own failure.
    if (this.#editor || this.#inherited || modifier || regions.length > 0)
      this.#use((editor) => editor.follow()).catch(() => {});
  }

  #watched(values: Record<string, UniformValue>): typeof values {
    const set = (_: unknown, name: string, value: UniformValue): boolean => {
      const old = values[name];
      expectArgument(old !== undefined, `The modifier has no uniform ${name}.`);
      values[name] = readUniform(value, name, lengthOf(old));
      // A texture that is assigned again may have new content.
      if (lengthOf(old) === 0 || !sameValue(old, values[name])) this.#editor?.copyAgain();
      return true;
    };
    return new Proxy<typeof values>(values, { set });
  }

  /** Calls `work` at once if the editing code has loaded, and otherwise later, in call order. */
  async #use<T>(work: (editor: Editor) => T | Promise<T>): Promise<T> {
    const { editing } = this.#owner;
    let make = this.#waiting === 0 ? editing.request() : null;
    if (!make) {
      this.#waiting++;
      try {
        make = await editing.arrival;
      } finally {
        this.#waiting--;
        queueMicrotask(() => this.#target.editsChanged());
      }
    }
    expectArgument(!this.#hasEnded, 'The placement has been removed.');
    this.#editor ??= make(this.#target, this.#inherited);
    return work(this.#editor);
  }

  end(): void {
    this.#hasEnded = true;
    this.#editor?.dispose();
  }
}
