import { run } from './main.js';

globalThis.run = run;
