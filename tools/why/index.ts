// `cepra/why`: why a rule fired, and why it did not. It needs nothing from Node.
export type { Cause, ConditionView, EventView, Explanation, Hit, Miss, Occasion, Reading } from './explanation.js';
export { Inquiry, type WhyOptions, why } from './inquiry.js';
export { renderExplanation } from './render.js';
