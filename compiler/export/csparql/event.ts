import type { Step } from '../../../values/name.js';
import type { RulePlan, TypeSet } from '../../plan.js';
import type { Symbols } from './symbols.js';

interface Read {
  readonly variable: string;
  /** Without the value there is no match anyway, so the pattern need not be optional. */
  isRequired: boolean;
}

/** The triple patterns for one slot's event. They grow as expressions read from it. */
export class EventPattern {
  readonly node: string;
  private readonly types: TypeSet;
  private readonly reads = new Map<string, Read>();
  private readonly partition = new Set<string>();
  private timeVariable: string | null = null;

  constructor(
    rule: RulePlan,
    slot: number,
    private readonly symbols: Symbols,
  ) {
    const { alias, slots, types } = rule.leaves[rule.slots[slot].leaf];
    const name = alias === null ? `e${slot + 1}` : alias + (slots.length > 1 ? slots.indexOf(slot) + 1 : '');
    this.node = symbols.variable(alias === null ? `slot ${slot}` : `alias ${alias} ${slots.indexOf(slot)}`, name);
    this.types = types;
    // All events share a partition's variables, which joins them.
    for (const { steps, text } of rule.partition) {
      const path = symbols.path(steps);
      this.partition.add(path);
      this.reads.set(path, { variable: symbols.variable(`partition ${path}`, text), isRequired: true });
    }
  }

  get type(): string {
    const [only, other] = this.types.names;
    return only && !other && !this.types.any ? this.symbols.name(only) : this.variable('rdf:type', 'type');
  }

  /** In epoch milliseconds. */
  get time(): string {
    this.timeVariable ??= this.variable('f:timestamp', 'time');
    return this.timeVariable;
  }

  get partitionVariables(): string[] {
    return [...this.partition].map((path) => this.reads.get(path)?.variable as string);
  }

  get variables(): string[] {
    const values = [...this.reads.values()].map((read) => read.variable);
    return [this.node, ...values, this.type, this.timeVariable ?? ''].filter((term) => term.startsWith('?'));
  }

  read(steps: readonly Step[], isRequired: boolean): string {
    const path = this.symbols.path(steps);
    const words = steps.map(({ name }) => name.text.replace(/^.*[:/#]|>$/g, ''));
    const read = this.reads.get(path) ?? { variable: this.variable(path, ...words), isRequired };
    read.isRequired ||= isRequired;
    this.reads.set(path, read);
    return read.variable;
  }

  isSurelyBound(variable: string): boolean {
    const isRequired = [...this.reads.values()].some((read) => read.isRequired && read.variable === variable);
    return isRequired || variable === this.node || variable === this.timeVariable;
  }

  /** To be called once all expressions are written. */
  lines(): string[] {
    const { node, type, symbols, types } = this;
    const reads = [...this.reads].map(([path, read]) => ({ ...read, text: `${path} ${read.variable}` }));
    const required = reads.filter((read) => read.isRequired).map((read) => read.text);
    const lines = [`${node} ${[`a ${type}`, ...required].join(' ; ')} .`];
    for (const read of reads) if (!read.isRequired) lines.push(`OPTIONAL { ${node} ${read.text} }`);
    if (!types.any && types.names.length > 1) {
      lines.push(`FILTER (${type} IN (${types.names.map((name) => symbols.name(name)).join(', ')}))`);
    }
    if (this.timeVariable !== null) {
      const stamp = `${symbols.standard('f', 'timestamp')}(${node}, ${symbols.standard('rdf', 'type')}, ${type})`;
      lines.push(`BIND (${stamp} AS ${this.timeVariable})`);
    }
    return lines;
  }

  private variable(key: string, ...words: string[]): string {
    return this.symbols.variable(`${this.node} ${key}`, this.node.slice(1), ...words);
  }
}
