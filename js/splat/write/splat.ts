import { type MakeWriter, nonZeroCount, streamRows } from './writer.js';

const name = '.splat';

export const splatWriter: MakeWriter = () => ({
  name,
  axes: 'RDF',
  maxShDegree: 0,
  forgets: ['antialiased', 'linear'],
  async *write(scene) {
    yield* streamRows(scene, (count) => scene.bench.splatRows(count));
    nonZeroCount(scene, name);
  },
});
