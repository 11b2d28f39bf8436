// What the readers of SPZ, and of a glTF that has one inside, know of its header.
import type { Axes } from '../types.js';

/** Flags. */
export const [ANTIALIASED, HAS_EXTENSIONS] = [1, 2];

export const AXES_EXTENSION = 0xadbe0003;
/** The axes for each value of that extension, starting at 1. */
export const NAMED_AXES = 'LDB RDB LUB RUB LDF RDF LUF RUF LFD RFD LFU RFU LBD RBD LBU RBU'.split(' ') as Axes[];
