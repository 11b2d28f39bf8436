// The runs that results.json holds for each scene. A run has the `bytes`, `count` and `shDegree` of its file, its `far`
// and `close` dB, and its processor `seconds`. A run with a target also has that, and the encoder's own `reportedPsnr`.
// A run that failed has only an `error`.

export const PEER = 'splat-transform';
export const MODES = ['decimate', 'decimate-adaptive'];
export const PERCENTS = [50, 25];
export const MIN_PSNRS = [40, 35, 30];

/** The name of each run. It starts with the name of its side. */
export const RUN = {
  full: PEER,
  decimated: (mode, percent) => `${PEER} ${mode} ${percent}`,
  plain: 'splatpack',
  maxBytes: (percent) => `splatpack maxBytes ${percent}`,
  minPsnr: (psnr) => `splatpack minPsnr ${psnr}`,
  simplified: 'splatpack simplify',
};

/** The run of that name, if it succeeded. */
export const runOf = (runs, name) => (runs[name]?.error ? undefined : runs[name]);

/** The peer's run in the mode that scores higher in close views. Both modes must have been measured. */
export function betterDecimation(runs, percent) {
  const both = MODES.map((mode) => runOf(runs, RUN.decimated(mode, percent)));
  return both.every(Boolean) ? both.sort((a, b) => b.close - a.close)[0] : undefined;
}

/** Our runs that had a `maxBytes` or a `minPsnr`, and succeeded. */
export const controlledRuns = (runs) =>
  [...PERCENTS.map(RUN.maxBytes), ...MIN_PSNRS.map(RUN.minPsnr)].flatMap((name) => runOf(runs, name) ?? []);
