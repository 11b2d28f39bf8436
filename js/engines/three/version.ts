import { REVISION } from 'three';

/** As in `peerDependencies`. An import map or a forced install can bring an older one. */
const MIN_REVISION = 186;

export function expectSupportedThree(): void {
  if (Number.parseInt(REVISION, 10) < MIN_REVISION)
    throw new TypeError(`splatpack needs three 0.${MIN_REVISION} or later, and this is 0.${REVISION}.`);
}
