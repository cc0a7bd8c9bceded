// The commonest times, read from their bytes: `2024-05-01T12:00:00[.123][Z|+02:00|+0200]`.
import { dayStart, NO_DIGIT, offsetMs, timeOfDay, withFraction } from '../../values/time.js';
import { MINUS, POINT, POWERS_OF_TEN, ZERO } from './literals.js';
import { maskOf, QUOTE, type Scanner, SPACE } from './scanner.js';

const [COLON, LETTER_T, LETTER_Z] = [0x3a, 0x54, 0x5a];
/** In the words `01T1`, `2:00`, `:00.` and `123Z`: the bits that tell one digit of the clock from another. */
const [HOURS, MINUTES, SECONDS, FRACTION] = [0x0f000000, 0x0f0f000f, 0x000f0f00, 0x000f0f0f];
/** Those that follow the month, up to the byte after the longest time. */
const WORDS = 7;

export class IsoTimes {
  /** The time that `endOf` has read last. */
  time = Number.NaN;
  /** 1 if the pattern stood in quotes. */
  inset = 0;
  /** The pattern is the last time with three decimals or more, or none. Its first eight bytes compare as a double, as in `hasWords`. */
  private month = Number.NaN;
  /** Its other words, with zeros for the clock's digits. Then masks, which leave out the decimals after the third. */
  private readonly words = new Int32Array(2 * WORDS);
  /** Those that every time needs, which are quicker to read from here. */
  private secondsWord = 0;
  private msWord = 0;
  private msMask = 0;
  private nextWord = 0;
  private nextMask = 0;
  private isShort = true;
  /** The second eight bytes of the last time, and their milliseconds since midnight. */
  private minute = Number.NaN;
  private clock = 0;
  private length = 0;
  private fraction = 0;
  private decimals = 0;
  private midnight = Number.NaN;
  /** The digits of the last date that was worked out, and its start in UTC. */
  private date = -1;
  private dateStart = Number.NaN;

  /**
   * The end of a time that differs from the pattern only in its clock's digits, and has the same byte after it. Else -1.
   * Whatever hole took the pattern would take this too.
   */
  endOf(view: DataView, from: number): number {
    if (view.getFloat64(from, true) !== this.month) return -1;
    if (view.getFloat64((from + 8) | 0, true) !== this.minute && !this.turnToMinute(view, from)) return -1;
    // Held against the pattern, each word keeps its digits' values, and has zero for the other bytes.
    const seconds = view.getInt32((from + 16) | 0, true) ^ this.secondsWord;
    const ms = (view.getInt32((from + 20) | 0, true) ^ this.msWord) & this.msMask;
    const next = (view.getInt32((from + 24) | 0, true) ^ this.nextWord) & this.nextMask;
    // Each sum carries out of a digit that is too large.
    const excess =
      ((seconds | (seconds + 0x060a00)) & ~SECONDS) | (ms & ~this.fraction) | ((ms + 0x060606) & ~FRACTION);
    if ((excess | next) !== 0) return -1;
    const clock = this.clock + (((seconds >> 8) & 15) * 10 + (seconds >> 16)) * 1000;
    this.time = this.midnight + (clock + (ms & 15) * 100 + ((ms >> 8) & 15) * 10 + (ms >> 16));
    return this.isShort || this.hasRest(view, from, clock) ? (from + this.length) | 0 : -1;
  }

  private turnToMinute(view: DataView, from: number): boolean {
    const day = view.getInt32((from + 8) | 0, true) ^ this.words[0];
    const minutes = view.getInt32((from + 12) | 0, true) ^ this.words[1];
    const hour = (day >> 24) * 10 + (minutes & 15);
    if (((day & ~HOURS) | ((minutes | (minutes + 0x060a0006)) & ~MINUTES)) !== 0 || hour > 23) return false;
    this.minute = view.getFloat64((from + 8) | 0, true);
    this.clock = (hour * 60 + ((minutes >> 16) & 15) * 10 + (minutes >> 24)) * 60_000;
    return true;
  }

  /** For a time that is longer, or has more decimals. */
  private hasRest(view: DataView, from: number, clock: number): boolean {
    const { words } = this;
    for (let word = 5; word < WORDS; word++) {
      if (((view.getInt32(from + 8 + 4 * word, true) ^ words[word]) & words[WORDS + word]) !== 0) return false;
    }
    if (this.decimals <= 3) return true;
    let fraction = 0;
    for (let at = from + 20; at < from + 20 + this.decimals; at++) {
      const digit = view.getUint8(at) - ZERO;
      if (digit >>> 0 > 9) return false;
      fraction = fraction * 10 + digit;
    }
    this.time = timeOf(this.midnight, clock, fraction, this.decimals);
    return true;
  }

  /** For a token that a hole has taken already. False if it is not like the pattern. */
  write(view: DataView, from: number, to: number, into: Float64Array, index: number): boolean {
    const isAlike = this.endOf(view, from) === to;
    if (isAlike) into[index] = this.time;
    return isAlike;
  }

  /** NaN means that the text has to be read in the usual way. */
  at({ bytes, view }: Scanner, from: number, to: number): number {
    if (to - from < 19 || bytes[from + 16] !== COLON) return Number.NaN;
    if (this.endOf(view, from) === to) return this.time;
    const clock = clockAt(bytes, from + 10);
    let at = from + 19;
    let fraction = 0;
    if (at < to && bytes[at] === POINT) {
      for (at++; at < to && (bytes[at] - ZERO) >>> 0 <= 9; at++) fraction = fraction * 10 + bytes[at] - ZERO;
      if (at === from + 20 || at > from + 29) return Number.NaN;
    }
    const isUtc = at === to || (at + 1 === to && bytes[at] === LETTER_Z);
    const midnight = this.dayAt(bytes, from) - (isUtc ? 0 : offsetAt(bytes, at, to));
    const decimals = Math.max(0, at - from - 20);
    const time = timeOf(midnight, clock, fraction, decimals);
    if (!Number.isNaN(time) && (decimals === 0 || decimals >= 3)) this.learn(view, from, to, decimals, midnight);
    return time;
  }

  private dayAt(bytes: Uint8Array, at: number): number {
    const year = pairAt(bytes, at) * 100 + pairAt(bytes, at + 2);
    const month = pairAt(bytes, at + 5);
    const day = pairAt(bytes, at + 8);
    if ((year | month | day) < 0 || bytes[at + 4] !== MINUS || bytes[at + 7] !== MINUS) return Number.NaN;
    const date = (year * 100 + month) * 100 + day;
    if (date !== this.date) this.dateStart = dayStart(year, month, day);
    this.date = date;
    return this.dateStart;
  }

  private learn(view: DataView, from: number, to: number, decimals: number, midnight: number): void {
    const { words } = this;
    this.month = view.getFloat64(from, true);
    this.length = to - from;
    this.midnight = midnight;
    this.fraction = decimals > 0 ? FRACTION : 0;
    this.decimals = decimals;
    this.inset = view.getUint8(to) === QUOTE ? 1 : 0;
    for (let word = 0, at = from + 8; word < WORDS; word++, at += 4) {
      words[word] = view.getInt32(at, true);
      words[WORDS + word] = maskOf(to + 1 - at) & ~(maskOf(from + 20 + decimals - at) & ~maskOf(from + 23 - at));
    }
    words[0] &= ~HOURS;
    words[1] &= ~MINUTES;
    this.secondsWord = words[2] & ~SECONDS;
    this.msWord = words[3] & ~this.fraction;
    this.msMask = words[WORDS + 3];
    this.nextWord = words[4];
    this.nextMask = words[WORDS + 4];
    this.isShort = to - from < 28 && decimals <= 3;
    this.minute = Number.NaN;
  }
}

function timeOf(midnight: number, clock: number, fraction: number, decimals: number): number {
  return withFraction(midnight, clock + (fraction * POWERS_OF_TEN[9 - decimals]) / 1e6);
}

/** Of `T12:00:00`. A leap second and the hour 24 are not read here. */
function clockAt(bytes: Uint8Array, at: number): number {
  const hour = pairAt(bytes, at + 1);
  const second = pairAt(bytes, at + 7);
  const isClock = (bytes[at] === LETTER_T || bytes[at] === SPACE) && bytes[at + 3] === COLON;
  return isClock && hour < 24 && second < 60 ? timeOfDay(hour, pairAt(bytes, at + 4), second, 0) : Number.NaN;
}

function offsetAt(bytes: Uint8Array, at: number, to: number): number {
  const isOffset = to - at === 5 || (to - at === 6 && bytes[at + 3] === COLON);
  return isOffset ? offsetMs(String.fromCharCode(bytes[at]), pairAt(bytes, at + 1), pairAt(bytes, to - 2)) : Number.NaN;
}

function pairAt(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? tens * 10 + ones : NO_DIGIT;
}
