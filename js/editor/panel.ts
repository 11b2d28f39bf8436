// The sections of the editor's panel. Each control changes the draft in place, and its `input` event then reaches the form.
import { make } from '../element/base/shadow-dom.js';
import { roundPose } from '../element/settings/serialize.js';
import type { CameraLimits, Hotspot, Pose, SceneSettings, View } from '../element/settings/types.js';
import type { SplatViewer } from '../element/splat-viewer.js';
import { distance } from '../math/matrix.js';
import { bind, button, labelled, options, row, section } from './controls.js';
import type { DraftSettings } from './draft.js';
import type { Picker } from './picker.js';

const distanceOf = ({ position, target }: Pose): number => Number(distance(position, target).toPrecision(3));
const elevationOf = ({ position, target }: Pose): number =>
  Math.round((Math.asin((position[1] - target[1]) / distance(position, target)) * 180) / Math.PI) + 0;

const [DISTANCE, ELEVATION] = [{ min: '1e-9' }, { min: '-90', max: '90' }];
const LIMITS = [
  { key: 'minDistance', label: 'Nearest', range: DISTANCE, measure: distanceOf },
  { key: 'maxDistance', label: 'Farthest', range: DISTANCE, measure: distanceOf, minKey: 'minDistance' },
  { key: 'minElevation', label: 'Lowest angle', range: ELEVATION, measure: elevationOf },
  { key: 'maxElevation', label: 'Highest angle', range: ELEVATION, measure: elevationOf, minKey: 'minElevation' },
] as const;

/** For a field that must hold more than spaces. */
const REQUIRED = { required: '', pattern: '.*\\S.*' };

/** The first of "View 1", "View 2" and so on that is not taken. */
function newName(stem: string, taken: string[]): string {
  let number = taken.length + 1;
  while (taken.includes(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

export class Panel {
  readonly element = make('div', { id: 'sections' });
  readonly #settings: DraftSettings;
  readonly #viewer: SplatViewer;
  readonly #picker: Picker;
  /** Tells the page that a button has changed the draft, with a message to show. */
  readonly #changed: (message: string) => void;
  readonly #viewList = make('ol', {});
  readonly #hotspotList = make('ol', {});
  readonly #limitFields = new Map<string, HTMLInputElement>();
  readonly #limitSection: HTMLElement;
  /** The view that each hotspot flies to. The settings have only its name, which the owner may be typing. */
  readonly #links = new WeakMap<Hotspot, View | undefined>();

  constructor(settings: DraftSettings, viewer: SplatViewer, picker: Picker, changed: (message: string) => void) {
    this.#settings = settings;
    this.#viewer = viewer;
    this.#picker = picker;
    this.#changed = changed;
    const viewNamed = (name?: string): View | undefined => this.#views.find((view) => view.name === name);
    for (const hotspot of this.#hotspots) this.#links.set(hotspot, viewNamed(hotspot.view));
    this.#limitSection = this.#limits();
    this.element.append(this.#start(), this.#viewSection(), this.#hotspotSection(), this.#limitSection, this.#page());
    this.#showLists();
  }

  get #views(): View[] {
    return this.#settings.views ?? [];
  }

  get #hotspots(): Hotspot[] {
    return this.#settings.hotspots ?? [];
  }

  get #pose(): Pose {
    return roundPose(this.#viewer.pose);
  }

  /** Marks conflicting fields, and hides the limits where they do not apply. Call it after each change to the draft. */
  update(): void {
    this.#markConflicts();
    // No limit applies to walking or flying. An invalid field stays in sight, because it prevents saving.
    const isFirstPerson = this.#settings.controls === 'walk' || this.#settings.controls === 'fly';
    this.#limitSection.hidden = isFirstPerson && !this.#limitSection.querySelector(':invalid');
  }

  /** Marks the fields that conflict with another field. The browser validates each field on its own. */
  #markConflicts(): void {
    const names = this.#views.map(({ name }) => name);
    for (const [i, field] of this.#viewList.querySelectorAll('input').entries())
      field.setCustomValidity(names.indexOf(names[i]) < i ? 'Another view has this name.' : '');
    for (const limit of LIMITS) {
      if (!('minKey' in limit)) continue;
      const [field, lower] = [limit.key, limit.minKey].map((key) => this.#limitFields.get(key) as HTMLInputElement);
      field.setCustomValidity(field.valueAsNumber < lower.valueAsNumber ? `This must be at least ${lower.value}.` : '');
    }
  }

  #start(): HTMLElement {
    const set = (): void => {
      this.#settings.camera = { ...this.#settings.camera, ...this.#pose };
      this.#changed('Visitors will start here. After saving, publish again so that the poster shows this view too.');
    };
    const goThere = button('Go to the start', () => this.#viewer.resetCamera());
    return section(
      'Start',
      'Move the camera to what visitors should see first.',
      row(button('Start here', set), goThere),
    );
  }

  #showLists(): void {
    this.#viewList.replaceChildren(...this.#views.map((view, i) => this.#viewItem(view, i)));
    this.#showHotspots();
  }

  #showHotspots(): void {
    this.#hotspotList.replaceChildren(...this.#hotspots.map((hotspot) => this.#hotspotItem(hotspot)));
  }

  /**
   * Call it after an item has been added, removed or moved. It focuses the item at `index`, or else the list's button.
   */
  #listChanged(list: HTMLElement, index: number, message: string): void {
    this.#showLists();
    const field = list.children[index]?.querySelector('input');
    (field ?? (list.nextElementSibling as HTMLElement)).focus();
    field?.select();
    this.#changed(message);
  }

  #viewSection(): HTMLElement {
    const add = (): void => {
      const names = this.#views.map(({ name }) => name);
      this.#settings.views = [...this.#views, { name: newName('View', names), ...this.#pose }];
      this.#listChanged(this.#viewList, names.length, 'The view is added. Give it a name.');
    };
    const help = 'Visitors get a button for each, and a tour that plays them in this order.';
    return section('Views', help, this.#viewList, button('Add this view', add));
  }

  #viewItem(view: View, index: number): HTMLElement {
    const relink = (name: string | undefined): void => {
      for (const hotspot of this.#hotspots) if (this.#links.get(hotspot) === view) hotspot.view = name;
    };
    const rename = (name: string): void => {
      view.name = name;
      relink(name);
      this.#showHotspots();
    };
    const update = (): void => {
      Object.assign(view, this.#pose);
      this.#changed('The view is now what you see.');
    };
    const moveUp = (): void => {
      this.#views.splice(index - 1, 2, view, this.#views[index - 1]);
      this.#listChanged(this.#viewList, index - 1, 'The view comes earlier.');
    };
    const remove = (): void => {
      relink(undefined);
      this.#views.splice(index, 1);
      this.#listChanged(this.#viewList, -1, 'The view is removed.');
    };
    const buttons = [
      button('Show', () => this.#viewer.flyTo(view)),
      button('Set here', update),
      Object.assign(button('Earlier', moveUp), { disabled: index === 0 }),
      button('Remove', remove),
    ];
    return make('li', {}, labelled('Name', bind(make('input', REQUIRED), view.name, rename)), row(...buttons));
  }

  #hotspotSection(): HTMLElement {
    const add = async (): Promise<void> => {
      const position = await this.#picker.choose();
      if (!position) return;
      const titles = this.#hotspots.map(({ title }) => title);
      this.#settings.hotspots = [...this.#hotspots, { position, title: newName('Hotspot', titles) }];
      this.#listChanged(this.#hotspotList, titles.length, 'The hotspot is added. Give it a title.');
    };
    const help = 'A dot on the scene, which shows a title and a text when it is pressed.';
    return section('Hotspots', help, this.#hotspotList, button('Add a hotspot', add));
  }

  #hotspotItem(hotspot: Hotspot): HTMLElement {
    const set = (changes: Partial<Hotspot>): void => void Object.assign(hotspot, changes);
    const link = (index: string): void => {
      const view: View | undefined = this.#views[Number(index)];
      this.#links.set(hotspot, view);
      set({ view: view?.name });
    };
    const move = async (): Promise<void> => {
      const position = await this.#picker.choose();
      if (!position) return;
      set({ position });
      this.#changed('The hotspot is moved.');
    };
    const remove = (): void => {
      this.#settings.hotspots = this.#hotspots.filter((other) => other !== hotspot);
      this.#listChanged(this.#hotspotList, -1, 'The hotspot is removed.');
    };
    const views = options([['-1', 'No view'], ...this.#views.map(({ name }, i): [string, string] => [`${i}`, name])]);
    const linked = this.#views.indexOf(this.#links.get(hotspot) as View);
    const title = bind(make('input', REQUIRED), hotspot.title, (title) => set({ title }));
    const text = bind(make('textarea', { rows: '2' }), hotspot.text ?? '', (text) => set({ text: text || undefined }));
    const view = bind(make('select', {}, ...views), `${linked}`, link);
    const buttons = row(button('Move', move), button('Remove', remove));
    return make('li', {}, labelled('Title', title), labelled('Text', text), labelled('Flies to', view), buttons);
  }

  #limits(): HTMLElement {
    const set = (changes: CameraLimits): void => {
      this.#settings.limits = { ...this.#settings.limits, ...changes };
    };
    const rows = LIMITS.map(({ key, label, range, measure }) => {
      const read = (text: string): void => set({ [key]: text === '' ? undefined : Number(text) });
      const input = make('input', { type: 'number', step: 'any', placeholder: 'Not set', ...range });
      this.#limitFields.set(key, bind(input, `${this.#settings.limits?.[key] ?? ''}`, read));
      const setHere = (): void => {
        input.value = `${measure(this.#viewer.pose)}`;
        read(input.value);
        this.#changed('The camera now stops here.');
      };
      return row(labelled(label, input), button('Set here', setHere, `Set here: ${label}`));
    });
    const choices = options([
      ['', 'Automatic'],
      ['free', 'Anywhere'],
      ['bounds', 'Within the scene'],
      ['none', 'Not at all'],
    ]);
    const panning = bind(make('select', {}, ...choices), this.#settings.limits?.panning ?? '', (value) =>
      set({ panning: (value || undefined) as CameraLimits['panning'] }),
    );
    const help =
      'For a camera that orbits. Move it as far as visitors may go, and press Set here. Empty a field to go further again.';
    return section('Limits', help, ...rows, labelled('Panning', panning));
  }

  #page(): HTMLElement {
    const settings = this.#settings;
    const setter = (key: keyof SceneSettings) => (value: string) => Object.assign(settings, { [key]: value });
    const choices = options([
      ['orbit', 'Orbit round it'],
      ['walk', 'Walk through it'],
      ['fly', 'Fly through it'],
      ['none', 'Only look'],
    ]);
    // Without voxels there is no floor to walk on.
    choices[1].disabled = !settings.voxels;
    const rotates = Object.assign(make('input', { type: 'checkbox' }), { checked: settings.autoRotate ?? false });
    rotates.addEventListener('input', () => Object.assign(settings, { autoRotate: rotates.checked }));
    const color = make('input', { type: 'color' });
    return section(
      'Page',
      'The credit and the turning show on the site, but not here.',
      labelled('Title', bind(make('input', {}), settings.title ?? '', setter('title'))),
      labelled('Credit', bind(make('input', {}), settings.credit ?? '', setter('credit'))),
      labelled('Background', bind(color, settings.background ?? '#14161f', setter('background'))),
      labelled('Visitors', bind(make('select', {}, ...choices), settings.controls ?? 'orbit', setter('controls'))),
      labelled('Turns by itself', rotates),
    );
  }
}
