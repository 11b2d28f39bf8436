// The panel's form controls. They are built node by node, so an author's text cannot become markup.
import { make } from '../element/base/shadow-dom.js';

export function button(text: string, press: () => unknown, label = text): HTMLButtonElement {
  const element = make('button', { type: 'button', ...(label !== text && { 'aria-label': label }) }, text);
  element.addEventListener('click', press);
  return element;
}

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** Gives a control its value, and calls `set` whenever the owner changes that. */
export function bind<Element extends Control>(
  control: Element,
  value: string,
  set: (value: string) => unknown,
): Element {
  control.value = value;
  control.addEventListener('input', () => set(control.value));
  return control;
}

export const options = (choices: [value: string, text: string][]): HTMLOptionElement[] =>
  choices.map(([value, text]) => make('option', { value }, text));

export const labelled = (text: string, control: Control): HTMLElement =>
  make('label', {}, make('span', {}, text), control);

export const row = (...children: Node[]): HTMLElement => make('div', { class: 'row' }, ...children);

export const section = (title: string, help: string, ...children: Node[]): HTMLElement =>
  make('section', { 'aria-label': title }, make('h2', {}, title), make('p', {}, help), ...children);
