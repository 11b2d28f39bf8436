import './install.js';

export * from '../publish/index.js';
