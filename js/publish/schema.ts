// The options of publishSplats.

import type { EditedSource, SceneSource } from '../convert/edit-types.js';
import { checkLineOfSight, PLACED_CAMERA_SCHEMA } from '../convert/picture-schema.js';
import { checkConvertOptions, STREAMED_SOG_SCHEMA, TARGET_SCHEMA } from '../convert/schema.js';
import { COLOR } from '../element/settings/schema.js';
import { expectArgument } from '../runtime/errors.js';
import { fields } from '../runtime/rules.js';
import { BOOLEAN, type Schema, STRING } from '../runtime/schema.js';
import { isObject } from '../runtime/values.js';
import type { PageOptions, PublishOptions } from './types.js';

type CameraOption = NonNullable<PageOptions['camera']>;

const { position, target, fov } = PLACED_CAMERA_SCHEMA;

export const PUBLISH_SCHEMA: Schema<PublishOptions> = {
  ...STREAMED_SOG_SCHEMA,
  maxBytes: TARGET_SCHEMA.maxBytes,
  title: STRING,
  credit: STRING,
  camera: fields<CameraOption>({ position, target, fov }, ['position'], (camera, path) =>
    checkLineOfSight({ ...camera, up: undefined }, path),
  ),
  inside: BOOLEAN,
  fov,
  background: COLOR,
  autoRotate: BOOLEAN,
};

/** Checks the options of the page and all that `checkConvertOptions` does, so the conversion needs no second check. */
export function checkPublishOptions(inputs: readonly (SceneSource | EditedSource)[], options: PublishOptions): void {
  expectArgument(isObject(options as unknown), 'Options must be an object.');
  checkConvertOptions('streamed-sog', inputs, { ...options, levels: 'auto' }, PUBLISH_SCHEMA);
}
