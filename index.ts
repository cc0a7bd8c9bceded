export type { Limits } from './values/limits.js';
