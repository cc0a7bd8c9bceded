import { CompileError, type Diagnostic } from '../../grammar/diagnostic.js';
import { format } from '../../grammar/format.js';
import type { Span } from '../../grammar/syntax.js';
import type { Token } from '../../grammar/tokenize.js';
import type { CompileOptions } from '../../index.js';
import { type Completions, complete } from './completion.js';
import { diagnose } from './diagnostics.js';
import { Glossary } from './glossary.js';
import { type Hover, hover } from './hover.js';
import { Outline } from './outline.js';
import { type Edit, rename, renameTarget } from './rename.js';
import { definitionsAt, thingAt } from './symbols.js';

export interface DocumentOptions extends CompileOptions {
  /** The classes and properties of the user's data. */
  readonly glossary?: Glossary;
}

/** One version of a file of rules, and what an editor asks about it. Offsets count UTF-16 units. */
export class RuleDocument {
  private readonly outline: Outline;
  private readonly glossary: Glossary;
  private found: Diagnostic[] | undefined;

  constructor(
    readonly source: string,
    private readonly options: DocumentOptions = {},
  ) {
    this.outline = new Outline(source);
    this.glossary = options.glossary ?? new Glossary();
  }

  /** Errors and warnings. Those with a `fix` have a quick fix. */
  diagnostics(): Diagnostic[] {
    this.found ??= diagnose(this.outline, this.glossary, this.options);
    return this.found;
  }

  /** Everything but white space, in order. */
  highlight(): readonly Token[] {
    return this.outline.tokens;
  }

  complete(offset: number): Completions {
    return complete(this.outline, offset, this.glossary, Object.keys(this.options.functions ?? {}));
  }

  hover(offset: number): Hover | null {
    return hover(this.outline, offset, this.glossary);
  }

  definitions(offset: number): Span[] {
    return definitionsAt(this.outline, offset);
  }

  /** Every mention of what the offset names, its definitions included. */
  references(offset: number): readonly Span[] {
    return thingAt(this.outline, offset)?.mentions ?? [];
  }

  /** The name that `rename` would change, if there is one. */
  renameTarget(offset: number): Span | null {
    return renameTarget(this.outline, offset);
  }

  /** Throws a `RenameError` where the rules would no longer mean the same. */
  rename(offset: number, name: string): Edit[] {
    return rename(this.outline, offset, name);
  }

  /** The text in the standard layout, or null while it has a syntax error. */
  format(): string | null {
    try {
      return format(this.source);
    } catch (error) {
      if (error instanceof CompileError) return null;
      throw error;
    }
  }
}
