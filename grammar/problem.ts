import type { Span } from './syntax.js';

/** What the parser and the analysis find. It becomes a diagnostic once its line and column are known. */
export interface Problem {
  readonly severity: 'error' | 'warning';
  /** Lower-case words with hyphens, such as `unknown-alias`. */
  readonly code: string;
  readonly message: string;
  readonly span: Span;
  readonly hint?: string;
  /** An edit that an editor may offer. */
  readonly fix?: { readonly span: Span; readonly text: string };
}
