import { isUtf8 } from 'node:buffer';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { messageOf, Refusal } from './refusal.js';
import { LARGE_BODY } from './store/bodies.js';

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export function isZipped(bytes: Buffer): boolean {
  return bytes[0] === 0x1f;
}

export function tooLarge(limit: number): Refusal {
  return new Refusal(413, `the body has over ${limit} bytes; send smaller messages, or raise --max-body`);
}

/** What a body or message will take as text. Gzip ends with that number. */
export function plainSize(bytes: Buffer, limit: number): number {
  const stated = isZipped(bytes) && bytes.length > 4 ? bytes.readUInt32LE(bytes.length - 4) : 0;
  return Math.max(bytes.length, Math.min(stated, limit));
}

/** A body or message as UTF-8 with no byte-order mark, unless its format is Parquet. It may be gzipped. */
export async function plainOf(bytes: Buffer, limit: number, format?: string): Promise<Buffer> {
  const plain = isZipped(bytes) ? await unzipped(bytes, limit) : bytes;
  if (plain.length > limit) throw tooLarge(limit);
  if (format === 'parquet') return checkedParquet(plain, limit);
  if (plain.toString('latin1', 0, 4) === 'PAR1' && !isUtf8(plain)) {
    throw new Refusal(400, 'the body is Parquet, which POST /events takes as application/vnd.apache.parquet');
  }
  if (!isUtf8(plain)) throw new Refusal(400, 'the body is not UTF-8 text');
  const text = unmarked(plain);
  // A small message may wait in memory for long, and must not keep all that the socket read with it.
  return text.length < LARGE_BODY && text.buffer.byteLength > text.length + Buffer.poolSize ? Buffer.from(text) : text;
}

async function checkedParquet(bytes: Buffer, limit: number): Promise<Buffer> {
  const size = await import('./parquet/size.js')
    .then(({ unpackedSize }) => unpackedSize(bytes, limit))
    .catch((error) => {
      throw new Refusal(400, `the body cannot be read as Parquet: ${messageOf(error).replace(/^parquet /, '')}`);
    });
  if (size > limit) throw tooLarge(limit);
  return bytes;
}

export function unmarked(bytes: Buffer): Buffer {
  const { length } = BYTE_ORDER_MARK;
  return bytes[0] === BYTE_ORDER_MARK[0] && BYTE_ORDER_MARK.equals(bytes.subarray(0, length))
    ? bytes.subarray(length)
    : bytes;
}

function unzipped(bytes: Buffer, limit: number): Promise<Buffer> {
  return promisify(gunzip)(bytes, { maxOutputLength: limit }).catch((error) => {
    if (error.code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(limit);
    throw new Refusal(400, `the body cannot be unzipped: ${messageOf(error)}`);
  });
}
