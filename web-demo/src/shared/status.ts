// The progress bar and the messages. Whatever a file says is only ever shown as text.
import type { Problem, Progress } from 'splatpack';
import { explain } from 'splatpack/viewer';
import { make } from './dom.js';

/** What a message is about. The message is removed when that activity ends or is repeated. */
export type Topic = 'opening' | 'saving' | 'network';

/** In the order in which they are listed. */
const KINDS = ['error', 'missing', 'result', 'warning'] as const;

interface Message {
  kind: (typeof KINDS)[number];
  topic: Topic;
  text: string;
}

let messages: Message[] = [];

const bar = make('progress', { id: 'progress', hidden: true, ariaLabel: 'Working' });
const [first, count, others] = [make('div'), make('summary'), make('div')];
const folded = make('details', {}, count, others);
const dismiss = make('button', { type: 'button', ariaLabel: 'Dismiss', onclick: () => clearMessages() });
const box = make('div', { id: 'messages', role: 'alert', hidden: true }, first, folded, dismiss);
document.body.append(bar, box);

/** The most serious message is shown alone, and the others are folded into a count. */
function list(): void {
  const lines = KINDS.flatMap((kind) => messages.filter((message) => message.kind === kind)).map(({ kind, text }) =>
    make('p', { className: kind, textContent: text }),
  );
  box.hidden = lines.length === 0;
  folded.hidden = lines.length < 2;
  folded.open &&= !folded.hidden;
  count.textContent = folded.hidden ? '' : `${lines.length - 1} more`;
  first.replaceChildren(...lines.slice(0, 1));
  others.replaceChildren(...lines.slice(1));
}

function show(message: Message): void {
  if (!messages.some(({ text }) => text === message.text)) messages.push(message);
  list();
}

/** Shows the bar; `null` hides it. */
export function showProgress(progress: (Progress & { fraction?: number }) | null): void {
  bar.hidden = !progress;
  if (progress?.total) bar.value = progress.fraction ?? progress.loaded / progress.total;
  else bar.removeAttribute('value');
}

/** What a visitor can do about an error, on a page that opens files. Its body's `data-opens` says which. */
function adviceFor(error: unknown, text: string): string {
  const { opens } = document.body.dataset;
  const { code } = Object(error);
  if (!opens) return '';
  if (['not-an-asset', 'unknown-type', 'wrong-type'].includes(code)) return ` Open ${opens}.`;
  if (code === 'truncated') return ' Copy or download it again.';
  return text.includes('let other sites read') ? ' Download the file, and open that.' : '';
}

/** `subject` is the name of the file that it concerns. */
export function showError(error: unknown, subject?: string, topic: Topic = 'opening'): void {
  const text = explain(error);
  show({ kind: 'error', topic, text: (subject ? `${subject}: ` : '') + text + adviceFor(error, text) });
}

export function showWarning(warning: Problem, topic: Topic = 'opening'): void {
  const isMissing = ['companion-unavailable', 'read-failed', 'uri-forbidden'].includes(warning.code);
  show({ kind: isMissing ? 'missing' : 'warning', topic, text: explain(warning) });
}

/** Shows the outcome of work that succeeded. */
export function showResult(text: string, topic: Topic): void {
  show({ kind: 'result', topic, text });
}

/** Those of one topic, or all. */
export function clearMessages(topic?: Topic): void {
  messages = messages.filter((message) => topic && message.topic !== topic);
  list();
}
