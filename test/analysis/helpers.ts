import { analyse } from '../../compiler/analysis/analyse.js';
import type { AnalysisOptions } from '../../compiler/analysis/context.js';
import { parse } from '../../grammar/parse.js';
import { DEFAULT_LIMITS } from '../../values/limits.js';

export function analysed(source: string, options: Partial<AnalysisOptions> = {}) {
  const settings: AnalysisOptions = { mode: 'unrestricted', limits: DEFAULT_LIMITS, functions: [], ...options };
  const parsed = parse(source, settings.limits);
  const { plan, problems } = analyse(source, parsed.file, settings);
  const all = [...parsed.problems, ...problems];
  return { plan, problems: all, errors: all.filter(({ severity }) => severity === 'error') };
}

export function codesOf(source: string, options?: Partial<AnalysisOptions>) {
  return analysed(source, options).problems.map(({ code }) => code);
}

/** A whole rule from what stands after `CONDITION`. */
export function rule(body: string) {
  return `CONDITION ${body}${body.includes('ACTION') ? '' : ' ACTION'}`;
}

export function planOf(body: string, options?: Partial<AnalysisOptions>) {
  const { plan, errors } = analysed(rule(body), options);
  if (errors.length > 0) throw new Error(errors[0].message);
  return plan.rules[0];
}
