// The progress bar and the messages. Whatever a file says is only ever shown as text.
import type { Problem, Progress } from 'splatpack';

const MOST_MESSAGES = 4;

const bar = Object.assign(document.createElement('progress'), { id: 'progress', hidden: true, ariaLabel: 'Loading' });
const messages = Object.assign(document.createElement('div'), { id: 'messages', role: 'alert' });
document.body.append(bar, messages);

function show(className: string, textContent: string): void {
  messages.append(Object.assign(document.createElement('p'), { className, textContent }));
  if (messages.childElementCount > MOST_MESSAGES) (messages.querySelector('.warning') ?? messages.firstChild)?.remove();
}

/** Shows the bar; `null` hides it. */
export function showProgress(progress: Progress | null): void {
  bar.hidden = !progress;
  if (progress?.total) bar.value = progress.loaded / progress.total;
  else bar.removeAttribute('value');
}

/** `subject` is the name of the file that it concerns. */
export function showError(error: unknown, subject?: string): void {
  show('error', (subject ? `${subject}: ` : '') + (error instanceof Error ? error.message : String(error)));
}

export function showWarning(warning: Problem): void {
  show('warning', warning.message);
}

export function clearMessages(): void {
  messages.replaceChildren();
}
