import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from '../../grammar/parse.js';

const folder = new URL('../conformance/', import.meta.url);

/** The rules of every conformance case that has a result. */
export const acceptedRules: string[] = readdirSync(folder)
  .filter((name) => name.endsWith('.jsonl') && name !== 'refusals.jsonl')
  .flatMap((name) => readFileSync(new URL(name, folder), 'utf8').trim().split('\n'))
  .map((line) => JSON.parse(line).rules);

export function withoutSpans(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutSpans);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).filter(([key]) => key !== 'span');
  return Object.fromEntries(entries.map(([key, inner]) => [key, withoutSpans(inner)]));
}

export function fileOf(source: string) {
  const { file, problems } = parse(source);
  expect(problems, source).toEqual([]);
  return file;
}

export const ruleOf = (head: string) => fileOf(`CONDITION ${head} ACTION`).rules[0];

export const expressionOf = (text: string) =>
  fileOf(`CONDITION A ACTION call F(v = ${text})`).rules[0].actions[0].args[0].value;

export const meaningOf = (source: string) => withoutSpans({ ...fileOf(source), comments: [] });
