// What a Parquet file unpacks to. Its index, its pages' headers and the counts within its pages may all understate that,
// and the library believes them. So each is looked at before it is acted on. A value counts as a byte at least.
// This uses inner modules of the library, so package.json names its exact version.
import { type ColumnMetaData, parquetMetadata, parquetSchema, type SchemaTree } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getTreePath } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { unpackPage } from './codecs.js';

type Cursor = Parameters<typeof readVarInt>[0];
type Header = ReturnType<typeof parquetHeader>;

/** It stops counting once it is above `limit`. Throws if the file is malformed. */
export function unpackedSize(bytes: Uint8Array, limit: number): number {
  const file = new Uint8Array(bytes);
  const metadata = parquetMetadata(file.buffer);
  const schema = parquetSchema(metadata);
  let size = 0;
  for (const { num_rows: rows, columns } of metadata.row_groups) {
    const least = size + Number(rows) * schema.children.length;
    for (const { meta_data: chunk } of columns) {
      if (chunk && size <= limit)
        size += chunkSize(file, chunk, getTreePath(schema, chunk.path_in_schema), limit - size);
    }
    size = Math.max(size, least);
  }
  return size;
}

function cursorOf({ buffer, byteOffset, byteLength }: Uint8Array): Cursor {
  return { view: new DataView(buffer, byteOffset, byteLength), offset: 0 };
}

function chunkSize(file: Uint8Array, chunk: ColumnMetaData, path: SchemaTree[], limit: number): number {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const bytes = file.subarray(start, start + Number(chunk.total_compressed_size));
  const cursor = cursorOf(bytes);
  let size = 0;
  while (cursor.offset < bytes.length - 1 && size <= limit) {
    const { offset } = cursor;
    const header = parquetHeader(cursor);
    const { compressed_page_size: packed, uncompressed_page_size: unpacked } = header;
    const counts = [header.data_page_header, header.data_page_header_v2, header.dictionary_page_header];
    const stated = [packed, unpacked, ...counts.map((part) => part?.num_values ?? 0)];
    if (!stated.every((number) => Number.isInteger(number) && number >= 0)) throw new Error('a page has no valid size');
    size += cursor.offset - offset;
    const page = bytes.subarray(cursor.offset, cursor.offset + packed);
    cursor.offset += packed;
    const most = Math.max(...stated);
    size += size + most > limit ? most : Math.max(most, contentSize(page, header, chunk, path, limit));
  }
  return size;
}

/** The values that a page's runs stand for, or the bytes that its texts take from those before them. */
function contentSize(
  page: Uint8Array,
  header: Header,
  chunk: ColumnMetaData,
  path: SchemaTree[],
  limit: number,
): number {
  const v2 = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
  const data = header.type === 'DATA_PAGE' ? header.data_page_header : v2;
  const lengths = v2 && [v2.repetition_levels_byte_length, v2.definition_levels_byte_length];
  if (lengths && !(lengths[0] >= 0 && lengths[1] >= 0)) throw new Error('a page has no valid size');
  const skipped = lengths ? lengths[0] + lengths[1] : 0;
  const codec = v2?.is_compressed === false ? 'UNCOMPRESSED' : chunk.codec;
  const plain = unpackPage(page.subarray(skipped), header.uncompressed_page_size - skipped, codec, limit);
  if (plain === undefined) return Number.POSITIVE_INFINITY;
  if (data === undefined) return 0;
  const values = cursorOf(plain);
  const levels = v2 ? cursorOf(page) : values;
  let [size, count] = [0, data.num_values];
  for (const [index, highest] of [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)].entries()) {
    if (lengths) levels.offset = index * lengths[0];
    if (highest === 0) continue;
    const width = 32 - Math.clz32(highest);
    size = Math.max(size, runLength({ ...levels, offset: levels.offset + (v2 ? 0 : 4) }, width, data.num_values));
    if (size > limit) return size;
    const all = new Uint32Array(data.num_values);
    readRleBitPackedHybrid(levels, width, all, lengths?.[index]);
    if (index === 1) count = all.reduce((sum, level) => sum + (level === highest ? 1 : 0), 0);
  }
  // The library goes by the header for a column that is not nested.
  if (v2 && path.length === 2 && getMaxRepetitionLevel(path) === 0 && count !== v2.num_values - v2.num_nulls) {
    throw new Error('a page miscounts its nulls');
  }
  return count === 0 ? size : Math.max(size, valuesSize(values, count, data.encoding, chunk, v2 !== undefined));
}

function valuesSize(values: Cursor, count: number, encoding: string, { type }: ColumnMetaData, isV2: boolean): number {
  if (encoding === 'DELTA_BYTE_ARRAY') {
    const prefixes = new Int32Array(count);
    deltaBinaryUnpack(values, count, prefixes);
    return prefixes.reduce((sum, length) => sum + Math.abs(length), values.view.byteLength);
  }
  if (encoding !== 'RLE' && !encoding.endsWith('_DICTIONARY')) return 0;
  if (isV2 ? encoding === 'RLE' : type === 'BOOLEAN')
    return runLength({ ...values, offset: values.offset + 4 }, 1, count);
  const width = values.view.getUint8(values.offset++);
  return width === 0 && !isV2 ? 0 : runLength(values, width, count);
}

/** The length of the runs that hold the next `count` values. */
function runLength(cursor: Cursor, width: number, count: number): number {
  let length = 0;
  while (length < count) {
    const header = readVarInt(cursor) >>> 0;
    const isBitPacked = (header & 1) === 1;
    length += (header >>> 1) * (isBitPacked ? 8 : 1);
    // The library takes a byte even for a run that has no bits.
    cursor.offset += isBitPacked ? Math.max(1, (header >>> 1) * width) : (width + 7) >> 3;
  }
  return length;
}
