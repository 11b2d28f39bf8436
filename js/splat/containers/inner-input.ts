import type { Opened } from '../../runtime/channel.js';
import { LoadContext } from '../../runtime/context.js';
import { Input } from '../../runtime/input.js';

/** An input of bytes that come out of a file which has been counted already: it reports warnings, but no progress. */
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
