// LevelDB does not check what it reads, so values carry a CRC-32 of their own.
import { crc32, deflateRawSync } from 'node:zlib';

const CHECKSUM_BYTES = 4;

// zlib looks for the processor's CRC instructions, which are five times as fast, only when it first compresses.
deflateRawSync('');

/** What `withChecksum` puts before the content. */
export function checksumOf(key: string, content: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(CHECKSUM_BYTES);
  bytes.writeUInt32BE(crc32(content, crc32(key)));
  return bytes;
}

/** The checksum covers the key too, so that a value is sound only in its own place. */
export function withChecksum(key: string, ...content: (string | Buffer)[]): Buffer {
  const bytes = Buffer.allocUnsafe(content.reduce((sum, part) => sum + Buffer.byteLength(part), CHECKSUM_BYTES));
  let at = CHECKSUM_BYTES;
  for (const part of content) at += typeof part === 'string' ? bytes.write(part, at) : part.copy(bytes, at);
  bytes.writeUInt32BE(crc32(bytes.subarray(CHECKSUM_BYTES), crc32(key)));
  return bytes;
}

/** Null if the value is damaged. */
export function checkedContent(key: string, bytes: Buffer): Buffer | null {
  const content = bytes.subarray(CHECKSUM_BYTES);
  return content.length > 0 && crc32(content, crc32(key)) === bytes.readUInt32BE() ? content : null;
}
