// The `settings` of a scene.json. The element, `publish` and the editor all check them by this schema.
import { distance } from '../../math/matrix.js';
import { expectArgument } from '../../runtime/errors.js';
import { fields, listOf, numbers, positive, range } from '../../runtime/rules.js';
import { BOOLEAN, oneOf, rule, type Schema, STRING } from '../../runtime/schema.js';
import type { CameraLimits, Hotspot, Pose, SceneSettings, StartCamera, View } from './types.js';

export const COLOR = rule('string', "a colour such as '#14161f'", (color: string) => /^#[\da-f]{6}$/i.test(color));
const FIELD_OF_VIEW = rule('number', 'between 0 and 180 degrees', (fov: number) => fov > 0 && fov < 180);

const NAME = rule('string', 'a string that is not empty', (text: string) => text.trim() !== '');
const POINT = numbers(3);

function checkDirection({ position, target }: Partial<Pose>, path: string): void {
  const hasDirection = !position || !target || distance(position, target) > 0;
  expectArgument(hasDirection, `${path}.target must differ from its position.`, path);
}

function checkRanges(limits: CameraLimits, path: string): void {
  for (const name of ['Distance', 'Elevation'] as const) {
    const { [`min${name}` as const]: min, [`max${name}` as const]: max } = limits;
    const isInOrder = min === undefined || max === undefined || min <= max;
    expectArgument(isInOrder, `${path}.min${name} must not be above max${name}.`, path);
  }
}

export const SETTINGS_SCHEMA: Schema<SceneSettings> = {
  title: STRING,
  credit: STRING,
  background: COLOR,
  poster: NAME,
  camera: fields<StartCamera>({ position: POINT, target: POINT, fov: FIELD_OF_VIEW }, [], checkDirection),
  controls: oneOf('orbit', 'fly', 'walk', 'none'),
  autoRotate: BOOLEAN,
  voxels: NAME,
  eyeHeight: positive(),
  limits: fields<CameraLimits>(
    {
      minDistance: positive(),
      maxDistance: positive(),
      minElevation: range(-90, 90),
      maxElevation: range(-90, 90),
      panning: oneOf('free', 'bounds', 'none'),
    },
    [],
    checkRanges,
  ),
  views: listOf(
    fields<View>({ name: NAME, position: POINT, target: POINT }, ['name', 'position', 'target'], checkDirection),
  ),
  hotspots: listOf(
    fields<Hotspot>({ position: POINT, title: NAME, text: STRING, view: STRING }, ['position', 'title']),
  ),
};
