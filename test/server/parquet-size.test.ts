// Each file is sound but for one claim, behind which it unpacks to far more than it says.
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { parquetMetadata } from 'hyparquet';
import { ByteWriter, parquetWriteBuffer } from 'hyparquet-writer';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import { expect, test } from 'vitest';
import { plainOf } from '../../hosts/serve/text.js';

const LIMIT = 100_000;
const [PLAIN, RLE_DICTIONARY] = [0, 8];
const statusOf = (file: ArrayBuffer) =>
  plainOf(Buffer.from(file), LIMIT, 'parquet').then(
    () => 200,
    ({ status }) => status,
  );

/** One row by its index, and this page in fact. */
function forged(codec: string, page: Uint8Array, { size = 4, values = 1, encoding = PLAIN, nullable = false } = {}) {
  const metadata = parquetMetadata(
    parquetWriteBuffer({ columnData: [{ name: 'time', data: [1], type: 'INT32', nullable }] }),
  );
  const writer = new ByteWriter();
  writer.appendBytes(Buffer.from('PAR1'));
  const data = { field_1: values, field_2: encoding, field_3: 3, field_4: 3 };
  serializeTCompactProtocol(writer, { field_1: 0, field_2: size, field_3: page.length, field_5: data });
  writer.appendBytes(page);
  const place = {
    dictionary_page_offset: undefined,
    data_page_offset: 4n,
    total_compressed_size: BigInt(writer.offset - 4),
  };
  Object.assign(metadata.row_groups[0].columns[0].meta_data, { codec, ...place });
  writeMetadata(writer, metadata);
  writer.appendBytes(Buffer.from('PAR1'));
  return writer.getBuffer();
}

/** A frame of blocks that each repeat a zero. */
const zstd = (window: number, ...lengths: number[]) =>
  Buffer.from([
    ...[0x28, 0xb5, 0x2f, 0xfd, 0, (window - 10) << 3],
    ...lengths.flatMap((length, at) => [
      (length << 3) | 2 | +(at === lengths.length - 1),
      length >> 5,
      length >> 13,
      0,
    ]),
  ]);
const zeros = Buffer.alloc(10 * LIMIT);
const LONG_RUN = [0xfe, 0xff, 0xff, 0xff, 0x07];

test.each([
  ['GZIP', gzipSync(zeros.subarray(0, 4))],
  ['BROTLI', brotliCompressSync(zeros.subarray(0, 4))],
  ['ZSTD', zstd(21, 1, 3)],
  ['UNCOMPRESSED', zeros.subarray(0, 4)],
])('an honest page in %s is taken', async (codec, page) => {
  expect(await statusOf(forged(codec, page))).toBe(200);
});

test.each([
  ['the index hides its bytes', forged('GZIP', gzipSync(zeros), { size: zeros.length })],
  [
    'the index hides its values',
    forged('UNCOMPRESSED', Buffer.of(0), { size: 1, values: 2e9, encoding: RLE_DICTIONARY }),
  ],
  ['its header hides its gzip', forged('GZIP', gzipSync(zeros))],
  ['its header hides its Brotli', forged('BROTLI', brotliCompressSync(zeros, { params: { 1: 1 } }))],
  ['its header hides its Zstandard', forged('ZSTD', zstd(17, ...Array(5000).fill(2 ** 16)))],
  ['its second frame asks for a gigabyte', forged('ZSTD', Buffer.concat([zstd(10, 2), zstd(30, 2)]))],
  [
    'a run of values goes on',
    forged('UNCOMPRESSED', Buffer.of(1, ...LONG_RUN, 0), { size: 7, encoding: RLE_DICTIONARY }),
  ],
  [
    'a run of nulls goes on',
    forged('UNCOMPRESSED', Buffer.of(6, 0, 0, 0, ...LONG_RUN, 0), { size: 10, nullable: true }),
  ],
])('a page is too large if %s', async (_, file) => {
  expect(file.byteLength).toBeLessThan(LIMIT);
  expect(await statusOf(file)).toBe(413);
});

test('texts count with the starts that they share', async () => {
  const file = (rows: number) => {
    const data = Array.from({ length: rows }, (_, row) => 'x'.repeat(1000) + row);
    return parquetWriteBuffer({ columnData: [{ name: 'text', data, encoding: 'DELTA_BYTE_ARRAY' }] });
  };
  expect([await statusOf(file(50)), await statusOf(file(500))]).toEqual([200, 413]);
});
