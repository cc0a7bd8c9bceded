export interface Limits {
  /** Levels of nesting in a pattern or an expression. */
  readonly nesting: number;
  /** Checks and expression nodes in one rule, and ten for each slot, once counts and named values are written out. */
  readonly ruleSize: number;
  /** Events, partial matches, groups and keys that one rule holds. */
  readonly heldState: number;
  /** Candidates that one rule tries for one trigger, each counted once for every event in it. */
  readonly candidates: number;
}

export const DEFAULT_LIMITS: Limits = { nesting: 100, ruleSize: 20_000, heldState: 15_000_000, candidates: 2_000_000 };

/** `1 + 1 + …` nests by one for each term without looking so, and is allowed this many times the nesting limit. */
export const TERMS_PER_LEVEL = 10;

/** The command's option for each limit. */
export const LIMIT_OPTIONS: Readonly<Record<keyof Limits, string>> = {
  nesting: 'max-nesting',
  ruleSize: 'max-rule-size',
  heldState: 'max-held-state',
  candidates: 'max-candidates',
};

export function howToRaise(limit: keyof Limits): string {
  return `raise the limit with --${LIMIT_OPTIONS[limit]} (limits.${limit} in the library)`;
}
