// The process that capped.js starts. A job is a specimen, with any of:
//   path       a file to load in place of `file`
//   asStream   whether the file and its companions arrive as streams
//   endless    bytes that follow for ever, on the stream of the file or else of `endlessIn`, a companion
//   use        the name of the function that loads it; `options` are added to its options
//   probe      in place of all that, the text of a function to run
import { AssetError, loadGltf, loadSplats, readGaussians } from 'splatpack';

const CHUNK_BYTES = 1 << 16;

process.on('message', async (job) => {
  const { file, path, companions, type, isModel, asStream, endless, endlessIn, options, probe } = job;
  const { use = isModel ? 'loadGltf' : 'loadSplats' } = job;
  let streamed = 0;
  async function* stream(bytes, tail) {
    for (let at = 0; at < bytes.length || tail; at += CHUNK_BYTES) {
      const chunk = at < bytes.length ? bytes.subarray(at, at + CHUNK_BYTES) : tail;
      streamed += chunk.length;
      yield chunk;
    }
  }
  const sourceOf = (bytes, name) => {
    const tail = name === endlessIn ? endless : undefined;
    return bytes && (asStream || tail) ? stream(bytes, tail) : bytes;
  };
  const resolve = (uri) => sourceOf(companions?.[uri], uri);
  const fetch = () => Promise.reject(new Error('a request was made'));
  try {
    if (probe) new Function(`(${probe})()`)();
    else
      await { loadGltf, loadSplats, readGaussians }[use](path ?? sourceOf(file), { type, resolve, fetch, ...options });
    process.send({ code: 'loaded', message: '', streamed });
  } catch (error) {
    process.send({
      code: error instanceof AssetError ? error.code : error.name,
      message: error.message,
      streamed,
    });
  }
});
