// The detections of one run, in a form that can be compared with another's whatever their number.
import { createHash } from 'node:crypto';
import type { DetectionJson } from '../../index.js';

export interface Results {
  readonly detections: number;
  /** By rule, in rule order. */
  readonly byRule: readonly { readonly rule: string; readonly detections: number }[];
  /** Of the fingerprints of all detections, in order. */
  readonly digest: string;
  /** The first detections as JSON, which serve to show where runs differ. */
  readonly kept: readonly string[];
}

const KEPT_CHARACTERS = 2 ** 25;
const ROUNDING_NOISE = 1e-9;

/** Equal for values that differ only by the order of additions, which is not defined. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(value, (_, member) => (typeof member === 'number' ? withoutNoise(member) : member));
}

/** Rounds in binary, since decimal data often lies exactly on a decimal boundary, where noise would tip it. */
function withoutNoise(number: number): number {
  if (Number.isInteger(number)) return number;
  const whole = Math.round(number);
  const isWhole = Math.abs(number - whole) <= Math.max(ROUNDING_NOISE, Math.abs(whole) * 1e-13);
  return isWhole ? whole : Math.fround(number);
}

export class Recorder {
  private readonly hash = createHash('sha256');
  private readonly kept: string[] = [];
  private readonly counts: Map<string, number>;
  private detections = 0;
  private room = KEPT_CHARACTERS;

  constructor(rules: readonly string[]) {
    this.counts = new Map(rules.map((rule) => [rule, 0]));
  }

  add(detection: DetectionJson): void {
    const text = fingerprint(detection);
    this.hash.update(text);
    this.detections++;
    this.counts.set(detection.rule, (this.counts.get(detection.rule) ?? 0) + 1);
    this.room -= text.length;
    if (this.room >= 0) this.kept.push(JSON.stringify(detection));
  }

  results(): Results {
    const byRule = Array.from(this.counts, ([rule, detections]) => ({ rule, detections }));
    return { detections: this.detections, byRule, digest: this.hash.digest('hex'), kept: this.kept };
  }
}
