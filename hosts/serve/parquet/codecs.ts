// Unpacks a page within a limit, which the library's own decoders do not have.
import { brotliDecompressSync, inflateRawSync, unzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import type { CompressionCodec } from 'hyparquet';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { compressors } from 'hyparquet-compressors';

/** Every Zstandard decoder should allow this much, and writers of streams ask for megabytes however short the page. */
const USUAL_WINDOW = 2 ** 23;
const SKIPPABLE_FRAME = 0x184d2a5;
const OVERFLOW = Object.assign(new Error(), { code: 'ERR_BUFFER_TOO_LARGE' });

/** Undefined if the decoder would need more than `limit` bytes. Throws if the page is not of this size. */
export function unpackPage(
  page: Uint8Array,
  size: number,
  codec: CompressionCodec,
  limit: number,
): Uint8Array | undefined {
  if (size === 0 && page.length === 0) return page;
  if (codec === 'ZSTD' && largestWindow(page) > Math.max(limit, USUAL_WINDOW)) return undefined;
  const options = { maxOutputLength: Math.max(limit, 1) };
  try {
    return decompressPage(page, size, codec, {
      ...compressors,
      GZIP: (input) => (input[0] === 0x1f ? unzipSync : inflateRawSync)(input, options),
      BROTLI: (input) => brotliDecompressSync(input, options),
      ZSTD: (input) => unpackZstd(input, limit),
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === OVERFLOW.code) return undefined;
    throw error;
  }
}

function unpackZstd(page: Uint8Array, limit: number): Uint8Array {
  const blocks: Uint8Array[] = [];
  let size = 0;
  new Decompress((block) => {
    size += block.length;
    if (size > limit) throw OVERFLOW;
    blocks.push(block.slice());
  }).push(page, true);
  return Buffer.concat(blocks);
}

/** What the decoder sets aside for a frame before it reads it: the frame's window, or its stated content (RFC 8878). */
function largestWindow(page: Uint8Array): number {
  const bytes = Buffer.from(page.buffer, page.byteOffset, page.length);
  let largest = 0;
  for (let at = 0; at < bytes.length; ) {
    if (bytes.readUInt32LE(at) >>> 4 === SKIPPABLE_FRAME) {
      at += 8 + bytes.readUInt32LE(at + 4);
      continue;
    }
    const flags = bytes[at + 4];
    const hasWindow = (flags & 0x20) === 0;
    if (hasWindow) largest = Math.max(largest, 2 ** (10 + (bytes[at + 5] >> 3)));
    at += (hasWindow ? 6 : 5) + [0, 1, 2, 4][flags & 3];
    const end = at + [hasWindow ? 0 : 1, 2, 4, 8][flags >> 6];
    largest = Math.max(
      largest,
      bytes.subarray(at, end).reduceRight((sum, byte) => 256 * sum + byte, 0),
    );
    at = end;
    for (let block = 0; (block & 1) === 0; at += 3 + ((block & 6) === 2 ? 1 : block >> 3))
      block = bytes.readUIntLE(at, 3);
    at += flags & 4;
  }
  return largest;
}
