// What `convert` and `publish` share: the flags that make one scene of their inputs.
import type { EditedSource, Source } from '../node/index.js';
import { type Arguments, type READING_FLAGS, readingOptions, SWITCH, TEXT } from './arguments.js';
import { editAmongInputs, editsOf } from './edit-flags.js';
import { SIMPLIFY_FLAGS, simplifyOptions } from './simplify-flags.js';

/** These belong to no one step. */
export const SCENE_FLAGS = { upright: SWITCH, 'max-sh-degree': TEXT, ...SIMPLIFY_FLAGS };
export const TREE_FLAGS = { environment: TEXT, 'leaf-splats': TEXT, 'file-splats': TEXT };

type SceneArguments = Arguments<keyof typeof SCENE_FLAGS | keyof typeof READING_FLAGS>;

/** The inputs, which are all files but the last, each with its own edits; and the options for the whole. */
export function sceneOf(args: SceneArguments, inputs: Source[], makesLevels: boolean) {
  const { own, whole } = editsOf(args.tokens, args.files.slice(0, -1));
  const sources: EditedSource[] = inputs.map((source, i) => ({ source, edits: own[i] }));
  const options = {
    ...readingOptions(args),
    ...simplifyOptions(args, makesLevels),
    edits: whole,
    upright: args.has('upright'),
    maxShDegree: args.number('max-sh-degree'),
  };
  return { sources, options };
}

export function treeOptions(args: Arguments<keyof typeof TREE_FLAGS | 'no-environment'>) {
  return {
    environment: args.text('environment') ?? (args.has('no-environment') ? (false as const) : undefined),
    leafSplats: args.number('leaf-splats'),
    fileSplats: args.number('file-splats'),
  };
}

export function warnOfMisplacedEdit({ tokens }: SceneArguments): void {
  const flag = editAmongInputs(tokens);
  if (flag) console.error(`warning: --${flag} applies to every input. For one alone, put --for INPUT before it.`);
}
