// What a place does with a token that is put there.
import type { Key } from '../../../values/key.js';
import type { Marking } from './marking.js';
import type { Token } from './token.js';
import type { Output, RunningTransition } from './transition.js';

/**
 * Tokens that have set a transition off. The tokens that one event makes all bind that event, so no two of them are
 * ever joined, and the order of firing is free.
 */
export class Agenda {
  private readonly transitions: RunningTransition[] = [];
  private readonly tokens: Token[] = [];

  add(transition: RunningTransition, token: Token): void {
    this.transitions.push(transition);
    this.tokens.push(token);
  }

  run(): void {
    const { transitions, tokens } = this;
    while (tokens.length > 0) (transitions.pop() as RunningTransition).fire(tokens.pop() as Token);
  }

  clear(): void {
    while (this.tokens.pop() !== undefined) this.transitions.pop();
  }
}

/** A transition that each new token of a place sets off. */
export interface Listener {
  readonly transition: RunningTransition;
  readonly agenda: Agenda;
}

/** Where a place keeps its tokens. */
export interface Storage {
  readonly marking: Marking;
  keyOf(token: Token): Key | null;
}

export class RunningPlace implements Output {
  readonly readsScope = false;
  readonly listeners: Listener[] = [];

  constructor(
    readonly storage: Storage | null,
    private readonly grow: (amount: number) => void,
  ) {}

  put(token: Token): boolean {
    const { storage, listeners } = this;
    if (storage !== null) {
      const key = storage.keyOf(token);
      if (key === null) return false;
      storage.marking.put(key, token);
      this.grow(1);
    }
    for (let i = 0; i < listeners.length; i++) listeners[i].agenda.add(listeners[i].transition, token);
    return true;
  }
}
