import { batch, effect, signal } from '@preact/signals';

/** A slow answer that follows the signals which the question reads. The last answer stays until the next is there. */
export class Query<T> {
  readonly answer = signal<T | undefined>(undefined);
  readonly error = signal<string | undefined>(undefined);
  readonly isPending = signal(false);
  private current = new AbortController();

  /** `ask` gives nothing while there is no question. */
  constructor(ask: (signal: AbortSignal) => Promise<T> | undefined) {
    effect(() => {
      this.current.abort();
      this.current = new AbortController();
      const asked = this.current.signal;
      const answer = ask(asked);
      if (answer === undefined) this.settle(undefined, undefined);
      else this.isPending.value = true;
      answer?.then(
        (value) => asked.aborted || this.settle(value, undefined),
        (error: Error) => asked.aborted || this.settle(this.answer.peek(), error.message),
      );
    });
  }

  stop(): void {
    this.current.abort();
    this.settle(this.answer.peek(), 'Stopped. Any edit runs the rules again.');
  }

  private settle(answer: T | undefined, error: string | undefined): void {
    batch(() => {
      this.answer.value = answer;
      this.error.value = error;
      this.isPending.value = false;
    });
  }
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
