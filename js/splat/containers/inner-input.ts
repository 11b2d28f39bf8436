import type { Opened } from '../../runtime/channel.js';
import { LoadContext } from '../../runtime/context.js';
import { Input } from '../../runtime/input.js';

/** Makes an input for bytes from a file that has been counted already. It reports warnings, but no progress. */
export function innerInput(opened: Opened, outer: LoadContext): Input {
  const { limits, signal } = outer;
  const context = new LoadContext({
    limits: { ...limits, inputBytes: Number.POSITIVE_INFINITY },
    signal,
    onWarning: (warning) => outer.notify(warning),
  });
  context.warn = (problem) => outer.warn(problem);
  return new Input(opened, context);
}
