export { Knowledge, type KnowledgeOptions } from './runtime/knowledge/knowledge.js';
export { quadsOf } from './runtime/rdf/made.js';
export type { Limits } from './values/limits.js';
