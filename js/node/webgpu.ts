import './install.js';

export * from '../render/webgpu/index.js';
