/** Names an input's blank nodes by the labels written in it, or by their order, and never by a parser's counter. */
export class BlankNames {
  private readonly prefix: string;
  private count = 0;

  /** The scope keeps inputs apart. */
  constructor(scope = '') {
    this.prefix = scope === '' ? '_:' : `_:${scope}.`;
  }

  /** A dot marks the names made here, so a label's own is set apart. */
  labelled(label: string): string {
    return this.prefix + (label.includes('.') ? `label.${label}` : label);
  }

  anonymous(): string {
    return `${this.prefix}anon.${++this.count}`;
  }
}
