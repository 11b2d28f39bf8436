import { streamRows } from './bytes.js';
import { ALL_TRAITS, type MakeWriter, nonZeroCount } from './writer.js';

const name = '.splat';

export const splatWriter: MakeWriter = () => ({
  name,
  axes: 'RDF',
  otherAxes: [],
  maxShDegree: 0,
  forgets: ALL_TRAITS,
  async *write(writing) {
    yield* streamRows(writing, () => writing.scene.job.api.splatRows(writing.encoder));
    nonZeroCount(writing.scene, name);
  },
});
