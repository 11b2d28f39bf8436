// The task area of all that is built on the CPU rasteriser. A task keeps nothing from one run to the next.
export * from '../picture/tasks.js';
export * from '../simplify/halve.js';
export * from '../simplify/tasks.js';
