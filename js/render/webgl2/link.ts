import { AssetError } from '../../runtime/errors.js';

export type Sources = [vertex: string, fragment: string];

const HEADER = '#version 300 es\nprecision highp float;\nprecision highp int;\n';

export function link(gl: WebGL2RenderingContext, sources: Sources): WebGLProgram {
  const handle = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
    const shader = gl.createShader(type) as WebGLShader;
    gl.shaderSource(shader, HEADER + sources[i]);
    gl.compileShader(shader);
    gl.attachShader(handle, shader);
    return shader;
  });
  gl.linkProgram(handle);
  const failed = !gl.getProgramParameter(handle, gl.LINK_STATUS) && !gl.isContextLost();
  const log =
    failed && [gl.getProgramInfoLog(handle), ...shaders.map((shader) => gl.getShaderInfoLog(shader))].join(' ');
  for (const shader of shaders) gl.deleteShader(shader);
  if (!failed) return handle;
  gl.deleteProgram(handle);
  throw new AssetError('internal', '', `This driver refused one of splatpack's shaders: ${log}`);
}
