// The edits of `convert` and `publish`: steps in command-line order, each for one input or for the whole scene.
import type { Edit, MergeOptions, StreamedSogOptions } from '../node/index.js';
import { expectArgument } from '../runtime/errors.js';
import { type Arguments, type GivenFlag, optionsOf } from './arguments.js';
import { EDITS, SCENE, STEPS, THINNING } from './flags.js';

interface StepArgument {
  /** The index of the input that the step edits, or `undefined` for the whole scene. */
  input: number | undefined;
  flags: GivenFlag[];
}

/** Finds an input by its name on the command line, or by its position among the inputs, counted from 1. */
function findInput(name: string, inputs: readonly string[]): number {
  const index = inputs.indexOf(name);
  expectArgument(
    index === inputs.lastIndexOf(name),
    `"${name}" is given twice. Name it by its position, as in --for ${index + 1}.`,
  );
  if (index >= 0) return index;
  const isPlace = /^[1-9]\d*$/.test(name) && Number(name) <= inputs.length;
  expectArgument(isPlace, `--for takes one of the inputs, or its position from 1 to ${inputs.length}, not "${name}".`);
  return Number(name) - 1;
}

/** Returns the steps, and in `last` the floater and simplify flags that belong to no step and so run after them all. */
function splitSteps(args: Arguments, inputs: readonly string[]): { steps: StepArgument[]; last: GivenFlag[] } {
  const steps: StepArgument[] = [{ input: undefined, flags: [] }];
  const last: GivenFlag[] = [];
  for (const given of args.givenIn(EDITS, STEPS, THINNING)) {
    const { flag, value, position } = given;
    const step = steps[steps.length - 1];
    const precedes = (name: string): boolean =>
      args.given.some((other) => other.flag.name === name && other.position > position);
    // A step for the whole scene cannot come before a step for one input.
    const endsItsStep = precedes('then') && (step.input !== undefined || !precedes('for'));
    if (flag.name === 'for') steps.push({ input: findInput(value as string, inputs), flags: [] });
    else if (flag.name === 'then') steps.push({ input: undefined, flags: [] });
    else (THINNING.flags.includes(flag) && !endsItsStep ? last : step.flags).push(given);
  }
  // In a step that does not simplify, --quality and --max-opacity are meant for the whole job.
  for (const step of steps.filter(({ flags }) => !flags.some(({ flag }) => flag.name === 'simplify'))) {
    last.push(...step.flags.filter(isMergeFlag));
    step.flags = step.flags.filter((given) => !isMergeFlag(given));
  }
  return { steps, last };
}

const isMergeFlag = ({ flag }: GivenFlag): boolean => flag.option === 'quality' || flag.option === 'maxOpacity';

/** `merging` applies to a --simplify whose step has no --quality or --max-opacity of its own. */
function editOf(flags: GivenFlag[], merging: MergeOptions, advice?: string): Edit {
  const edit = optionsOf<Edit>(
    flags.filter((given) => !isMergeFlag(given)),
    advice,
  );
  if (edit.simplify)
    edit.simplify = { ...edit.simplify, ...merging, ...optionsOf<MergeOptions>(flags.filter(isMergeFlag), advice) };
  return edit;
}

/** Other tools apply an edit that is placed between two inputs to only one of them. */
function warnOfEditAmongInputs(args: Arguments, count: number): void {
  const [first, last] = [args.filePositions[0], args.filePositions[count - 1]];
  const edit = args.givenIn(EDITS).find(({ position }) => position > first && position < last);
  if (edit && !args.has('for') && !args.has('each'))
    console.error(`warning: --${edit.flag.name} applies to every input. For one alone, put --for INPUT before it.`);
}

/** The edits of each input, and the options for the whole scene. */
export function sceneOf(args: Arguments, inputs: readonly string[], makesLevels: boolean) {
  const { steps, last } = splitSteps(args, inputs);
  const idle = makesLevels || args.has('simplify') ? undefined : last.find(isMergeFlag);
  expectArgument(!idle, `--${idle?.flag.name} applies only with --simplify or --levels auto.`);
  const merging = optionsOf<MergeOptions>(last.filter(isMergeFlag));
  const own = inputs.map((): Edit[] => []);
  const edits: Edit[] = [];
  for (const { input, flags } of steps) {
    if (input !== undefined) {
      expectArgument(flags.length > 0, '--for must be followed by the edits of that input.');
      expectArgument(
        edits.length === 0,
        'An input is edited before it is merged, so put --for before the edits of the whole scene.',
      );
    }
    if (flags.length > 0)
      (input === undefined ? edits : own[input]).push(editOf(flags, merging, ' in a step. Start another with --then'));
  }
  warnOfEditAmongInputs(args, inputs.length);
  const options: StreamedSogOptions = {
    ...args.options<Edit>(SCENE),
    ...editOf(last, merging),
    ...(makesLevels && merging),
    edits,
  };
  return { own, options };
}
