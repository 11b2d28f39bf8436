// Runs in the page: counts GPU memory at the calls that allocate and free it, whichever library makes them.

/** Bytes of one texel in the WebGL2 formats whose names do not spell it. Drivers pad 24 bits of depth to 32. */
const GL_PACKED_BYTES = {
  RGB565: 2,
  RGBA4: 2,
  RGB5_A1: 2,
  RGB10_A2: 4,
  RGB10_A2UI: 4,
  R11F_G11F_B10F: 4,
  RGB9_E5: 4,
  SRGB8_ALPHA8: 4,
  STENCIL_INDEX8: 1,
  DEPTH_COMPONENT16: 2,
  DEPTH_COMPONENT24: 4,
  DEPTH_COMPONENT32F: 4,
  DEPTH_STENCIL: 4,
  DEPTH24_STENCIL8: 4,
  DEPTH32F_STENCIL8: 8,
  // Formats without a size, as they are with UNSIGNED_BYTE.
  ALPHA: 1,
  LUMINANCE: 1,
  LUMINANCE_ALPHA: 2,
  RGB: 3,
  RGBA: 4,
};
const GPU_PACKED_BYTES = {
  rgb9e5ufloat: 4,
  rgb10a2uint: 4,
  rgb10a2unorm: 4,
  rg11b10ufloat: 4,
  stencil8: 1,
  depth16unorm: 2,
  depth24plus: 4,
  'depth24plus-stencil8': 4,
  depth32float: 4,
  'depth32float-stencil8': 8,
};

/** Bytes of one texel of a format that is named for its channels and their bits, as RG32UI and bgra8unorm are. */
function spelledBytes(name) {
  const [, channels, bits] = /^s?([rgba]{1,4})(8|16|32)/i.exec(name) ?? [];
  return channels && (channels.length * bits) / 8;
}

function known(bytes, format) {
  if (!bytes) throw new Error(`The size of a texel in the format ${format} is not known.`);
  return bytes;
}

/** The texels of all levels. A volume's depth halves from level to level; the layers of an array do not. */
function texels(levels, width, height, depth, isVolume) {
  let sum = 0;
  for (let level = 0; level < levels; level++) {
    const side = (size) => Math.max(1, size >> level);
    sum += side(width) * side(height) * (isVolume ? side(depth) : depth);
  }
  return sum;
}

/** What each object holds, in parts that can be replaced one by one, as the levels of a mutable texture are. */
class Ledger {
  totals = { bytes: 0, peak: 0 };
  #objects = new WeakMap();

  allocate(object, bytes, part = 'whole') {
    if (!object) return;
    const parts = this.#objects.get(object) ?? new Map();
    this.totals.bytes += bytes - (parts.get(part) ?? 0);
    this.totals.peak = Math.max(this.totals.peak, this.totals.bytes);
    this.#objects.set(object, parts.set(part, bytes));
  }

  free(object) {
    for (const bytes of this.#objects.get(object)?.values() ?? []) this.totals.bytes -= bytes;
    this.#objects.delete(object);
  }

  freeAll() {
    this.#objects = new WeakMap();
    this.totals.bytes = 0;
  }
}

/** Calls `observe(args, result)` after each call of a method of this one object. */
function after(object, method, observe) {
  const original = object[method];
  object[method] = (...args) => {
    const result = original.apply(object, args);
    observe(args, result);
    return result;
  };
}

function watchWebGL2(gl, ledger) {
  const constants = Object.keys(WebGL2RenderingContext);
  const texelBytes = (format) => {
    const names = constants.filter((name) => gl[name] === format);
    return known(names.map((name) => GL_PACKED_BYTES[name] ?? spelledBytes(name)).find(Boolean), format);
  };
  const textureBindings = {
    [gl.TEXTURE_2D]: gl.TEXTURE_BINDING_2D,
    [gl.TEXTURE_2D_ARRAY]: gl.TEXTURE_BINDING_2D_ARRAY,
    [gl.TEXTURE_3D]: gl.TEXTURE_BINDING_3D,
  };
  const boundTexture = (target) => gl.getParameter(textureBindings[target] ?? gl.TEXTURE_BINDING_CUBE_MAP);
  const boundBuffer = (target) => {
    const name = constants.find((name) => gl[name] === target && `${name}_BINDING` in gl);
    return gl.getParameter(gl[`${name}_BINDING`]);
  };

  const storage = (target, levels, format, width, height, depth) => {
    const count = texels(levels, width, height, depth, target === gl.TEXTURE_3D);
    ledger.allocate(boundTexture(target), count * texelBytes(format));
  };
  after(gl, 'texStorage2D', (args) => storage(...args, args[0] === gl.TEXTURE_CUBE_MAP ? 6 : 1));
  after(gl, 'texStorage3D', (args) => storage(...args));

  const image = ([target, level, format], count) =>
    ledger.allocate(boundTexture(target), count * texelBytes(format), `${target} ${level}`);
  // With six arguments, the last is a picture that has its own size.
  after(gl, 'texImage2D', (args) =>
    image(args, args.length === 6 ? args[5].width * args[5].height : args[3] * args[4]),
  );
  after(gl, 'texImage3D', (args) => image(args, args[3] * args[4] * args[5]));
  after(gl, 'copyTexImage2D', (args) => image(args, args[5] * args[6]));

  after(gl, 'bufferData', ([target, data, , offset = 0, length = 0]) => {
    const unit = data.BYTES_PER_ELEMENT ?? 1;
    const bytes = typeof data === 'number' ? data : length * unit || data.byteLength - offset * unit;
    ledger.allocate(boundBuffer(target), bytes);
  });

  const renderbuffer = (samples, format, width, height) =>
    ledger.allocate(gl.getParameter(gl.RENDERBUFFER_BINDING), (samples || 1) * width * height * texelBytes(format));
  after(gl, 'renderbufferStorage', ([, ...args]) => renderbuffer(1, ...args));
  after(gl, 'renderbufferStorageMultisample', ([, ...args]) => renderbuffer(...args));

  for (const method of ['deleteTexture', 'deleteBuffer', 'deleteRenderbuffer'])
    after(gl, method, ([object]) => ledger.free(object));
  gl.canvas.addEventListener('webglcontextlost', () => ledger.freeAll());
}

function watchWebGPU(device, ledger) {
  const allocate = (object, bytes) => {
    ledger.allocate(object, bytes);
    after(object, 'destroy', () => ledger.free(object));
  };
  after(device, 'createBuffer', (_, buffer) => allocate(buffer, buffer.size));
  after(device, 'createTexture', (_, texture) => {
    const { format, mipLevelCount, width, height, depthOrArrayLayers, dimension, sampleCount } = texture;
    const count = texels(mipLevelCount, width, height, depthOrArrayLayers, dimension === '3d') * sampleCount;
    allocate(texture, count * known(GPU_PACKED_BYTES[format] ?? spelledBytes(format), format));
  });
  device.lost.then(() => ledger.freeAll());
}

/**
 * Counts the textures, buffers and renderbuffers that a WebGL2 context or a WebGPU device allocates from now on.
 * In the result, `bytes` follows what is held and `peak` the most that has been; assign `peak` to start it again.
 * An object counts until it is deleted or destroyed. The canvas's own buffers, compressed WebGL textures and the
 * levels that `generateMipmap` adds are left out.
 */
export function countGpuBytes(glOrDevice) {
  const ledger = new Ledger();
  if (glOrDevice instanceof WebGL2RenderingContext) watchWebGL2(glOrDevice, ledger);
  else watchWebGPU(glOrDevice, ledger);
  return ledger.totals;
}
