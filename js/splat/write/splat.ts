import { streamRows } from './bytes.js';
import { type MakeWriter, nonZeroCount } from './writer.js';

const name = '.splat';

export const splatWriter: MakeWriter = () => ({
  name,
  axes: 'RDF',
  otherAxes: [],
  maxShDegree: 0,
  forgets: ['antialiased', 'linear'],
  async *write(scene) {
    yield* streamRows(scene, (count) => scene.job.api.splatRows(scene.bench, count));
    nonZeroCount(scene, name);
  },
});
