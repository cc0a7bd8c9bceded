export { Knowledge, type KnowledgeOptions } from './runtime/knowledge/knowledge.js';
export type { Limits } from './values/limits.js';
