// The language service's answers in the protocol's terms.
import {
  type CodeAction,
  CodeActionKind,
  type CompletionItem,
  CompletionItemKind,
  DiagnosticSeverity,
  type Diagnostic as ProtocolDiagnostic,
  type Range,
  type SemanticTokens,
  SemanticTokensBuilder,
  type TextEdit,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Diagnostic } from '../../grammar/diagnostic.js';
import type { Span } from '../../grammar/syntax.js';
import type { Completion, Completions, Edit, Token, TokenKind } from '../service/index.js';

const ITEM_KINDS: Readonly<Record<Completion['kind'], CompletionItemKind>> = {
  keyword: CompletionItemKind.Keyword,
  mode: CompletionItemKind.EnumMember,
  unit: CompletionItemKind.Unit,
  constant: CompletionItemKind.Constant,
  function: CompletionItemKind.Function,
  alias: CompletionItemKind.Variable,
  value: CompletionItemKind.Variable,
  prefix: CompletionItemKind.Module,
  lookup: CompletionItemKind.Function,
  service: CompletionItemKind.Method,
  type: CompletionItemKind.Class,
  property: CompletionItemKind.Property,
};

const TOKEN_TYPES: Readonly<Partial<Record<TokenKind, string>>> = {
  keyword: 'keyword',
  constant: 'keyword',
  name: 'variable',
  property: 'property',
  function: 'function',
  number: 'number',
  unit: 'number',
  string: 'string',
  iri: 'type',
  variable: 'parameter',
  comment: 'comment',
  operator: 'operator',
};

export const LEGEND = { tokenTypes: [...new Set(Object.values(TOKEN_TYPES))], tokenModifiers: [] };

export function rangeOf(text: TextDocument, { start, end }: Span): Range {
  return { start: text.positionAt(start), end: text.positionAt(end) };
}

export function editOf(text: TextDocument, edit: Edit): TextEdit {
  return { range: rangeOf(text, edit.span), newText: edit.text };
}

export function diagnosticOf(text: TextDocument, diagnostic: Diagnostic): ProtocolDiagnostic {
  const { severity, code, message, hint, span } = diagnostic;
  return {
    range: rangeOf(text, span),
    severity: severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    code,
    source: 'cepra',
    message: hint === undefined ? message : `${message}\nhint: ${hint}`,
  };
}

/** The fixes of the diagnostics that touch the range. */
export function quickFixesOf(text: TextDocument, diagnostics: readonly Diagnostic[], range: Range): CodeAction[] {
  const [start, end] = [text.offsetAt(range.start), text.offsetAt(range.end)];
  return diagnostics.flatMap((diagnostic) => {
    const { fix, span } = diagnostic;
    if (fix === undefined || span.end < start || end < span.start) return [];
    return {
      title: titleOf(text.getText(rangeOf(text, fix.span)), fix.text),
      kind: CodeActionKind.QuickFix,
      diagnostics: [diagnosticOf(text, diagnostic)],
      isPreferred: true,
      edit: { changes: { [text.uri]: [editOf(text, fix)] } },
    };
  });
}

function titleOf(old: string, replacement: string): string {
  if (replacement === '') return `Remove "${old.trim()}"`;
  return old === '' ? `Insert "${replacement.trim()}"` : `Change to "${replacement.trim()}"`;
}

export function itemsOf(text: TextDocument, { span, items }: Completions): CompletionItem[] {
  return items.map(({ label, kind, detail, help }, rank) => ({
    label,
    kind: ITEM_KINDS[kind],
    detail,
    documentation: help === undefined ? undefined : { kind: 'markdown', value: help },
    sortText: String(rank).padStart(String(items.length).length, '0'),
    textEdit: editOf(text, { span, text: label }),
  }));
}

/** Not every editor takes a token of several lines, so those are left to its own grammar. */
export function semanticTokensOf(text: TextDocument, tokens: readonly Token[]): SemanticTokens {
  const builder = new SemanticTokensBuilder();
  for (const { kind, span } of tokens) {
    const type = TOKEN_TYPES[kind];
    const { start, end } = rangeOf(text, span);
    if (type === undefined || start.line !== end.line) continue;
    builder.push(start.line, start.character, span.end - span.start, LEGEND.tokenTypes.indexOf(type), 0);
  }
  return builder.build();
}
