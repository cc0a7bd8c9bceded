// JSON and CSV files in which some records have been changed at random.
import fc from 'fast-check';

const encoder = new TextEncoder();

const iso = (index) => new Date(Date.UTC(2027, 1, 28, 23, 58) + index * 1237).toISOString();
const TIMES = [
  ...['2027-02-28 23:59:60', '2027-02-29T00:00:00Z', '2028-02-29T24:00:00Z', '2027-03-01T10:00:61Z', '2027-03-01'],
  ...['2027-03-01T10:00:00.9999999Z', '2027-03-01T10:00:00.123456789123+05:30', '2027-03-01T10:00:00.5-0800'],
  ...['2027-03-01T10:00:00.Z', '2027-03-01T10:00:00+24:00', '0000-01-01T00:00:00.000001z', '2027-03-01T10:00:00+02'],
  ...['1803859200000', '1803859200', '17', '20270301', '3/4/2027', '13/4/2027 1:30 PM', '4/13/2027', 'soon'],
];
const NUMBERS = [
  ...[
    '0',
    '-0',
    '-0.0',
    '7',
    '007',
    '0.5',
    '-12.50',
    '1.',
    '.5',
    '-',
    '1.2.3',
    '1e3',
    '1.5E+3',
    '1e400',
    '+1',
    '1.500',
  ],
  ...[
    '123456789012345',
    '0.1234567890123',
    '9007199254740993',
    '0.30000000000000004',
    '0.30000000000000005',
    '-1234.5678901234567',
    '1.10',
    '1.1',
    '0.',
  ],
];
const WORDS = [
  '',
  'a',
  ' padded ',
  'true',
  'FALSE',
  'null',
  'Köln',
  '😀',
  '\ufeffx',
  '\u00a0',
  'long enough',
  'A',
  'B',
  's1',
];
const JSON_VALUES = [
  ...NUMBERS,
  ...[...WORDS, ...TIMES, ...NUMBERS].map((text) => JSON.stringify(text)),
  ...['null', 'true', 'false', 'nul', 'falsy', '[]', '[ 1 , "a" ]', '[1,]', '["A","B"]', '[[[[[1]]]]]', '{}', '{ }'],
  ...['{"name":"x"}', '{"name":1,"name":2}', '[{"name":"x"},{"name":null}]', '{"unseen":1}', '[9007199254740993]'],
  ...['"\\u00e9\\n\\""', '"\\ud83d"', '"\\x"', '"\\u12g4"', '"tab\there"', '{"name":{"name":[]}}', '[\n1\r\n]'],
];
const JSON_KEYS = [
  'time',
  'ts',
  'Time',
  'type',
  'concept:name',
  'id',
  'ID',
  'v',
  '\\u0076',
  'user',
  'user.name',
  'name',
];
const CELLS = [
  ...[...NUMBERS, ...WORDS, ...TIMES].flatMap((text) => [text, `"${text}"`]),
  ...[
    '"1,5"',
    '1,5',
    '"1,500"',
    '1 500',
    '"a ""b"""',
    '"two\nlines"',
    '"three\r\nlines\rhere"',
    '5" disk',
    ' "a" ',
    '"a"b',
  ],
  ...['"', ' a', '" a"', 'a\tb', '\t7'],
];

const plainMembers = (index) => [
  ['time', `"${iso(index)}"`],
  ['type', `"${'ABC'[index % 3]}"`],
  ['v', String((index % 40) / 4)],
  ['user', `{"name":"u${index % 7}","roles":["x"]}`],
  ['sensor', `"s${index % 3}"`],
];
/** Every key that the edits use, so that templates know of them. */
const OTHER_MEMBERS = [
  ['ts', '1803859200000'],
  ['concept:name', '"B"'],
  ['id', '1'],
  ['user.name', '"n"'],
  ['speed', '1'],
];
export const objectOf = (members, space = '') =>
  `{${space}${members.map(([key, value]) => `"${key}":${space && ' '}${value}`).join(`,${space}`)}${space}}`;
const plainCells = (index) => [
  iso(index),
  'ABC'[index % 3],
  `${index % 40}`,
  `u${index % 7}`,
  `s${index % 3}`,
  index % 2 ? '1' : '',
];

const json = (join, space) => ({
  items: (index) => (index === 0 ? [...plainMembers(0), ...OTHER_MEMBERS] : plainMembers(index)),
  item: fc.tuple(fc.constantFrom(...JSON_KEYS, 'speed', 'sensor', '__proto__'), fc.constantFrom(...JSON_VALUES)),
  replaced: ([key], [, value]) => [key, value],
  text: (records) => join(records.map((members) => objectOf(members, space))),
});
const csv = (header, delimiter, lineBreak, more = []) => ({
  items: (index) => [...plainCells(index), ...more],
  item: fc.constantFrom(...CELLS),
  replaced: (_, cell) => cell,
  text: (rows) => [header.split(','), ...rows].map((cells) => cells.join(delimiter) + lineBreak).join(''),
});
export const FILES = [
  ['JSON Lines', 'jsonl', json((all) => `${all.join('\n')}\n`, '')],
  ['JSON Lines with spaces and CRLF', 'jsonl', json((all) => all.join('\r\n'), ' ')],
  ['a JSON array on one line', 'json', json((all) => `[${all.join(',')}]`, '')],
  ['a pretty JSON array', 'json', json((all) => `[\n  ${all.join(',\n  ')}\n]\n`, '\n    ')],
  ['JSON objects in a row', 'json', json((all) => all.join('\n'), '')],
  ['CSV', 'csv', csv('time,type,v,user.name,sensor,speed', ',', '\n')],
  ['CSV with ids, semicolons and CRLF', 'csv', csv('time,type,V,user,sensor,id', ';', '\r\n', [''])],
  ['padded CSV with two times', 'csv', csv('time,type,v,user.name,user,ts', ', ', '\r')],
  ['CSV with loose quotes', 'csv', csv('time,type,v,user,sensor,speed,name', ',', '\n', ['5" nail'])],
  ['wide CSV', 'csv', csv('time,type,v,a,b,c,d,e,f,g,h,i', ',', '\n', ['', '"x, y"', 'é', '', '', 'z'])],
  ['wide padded CSV', 'csv', csv('time,type,v,a,b,c,d,e,f', ' ; ', '\r\n', ['"q"', '', 'z'])],
  ['wide TSV', 'csv', csv('time,type,v,v,sensor,a,b,c,d,e,f,g,h,i,j', '\t', '\n', [...'123456789'])],
];
export const OPTIONS = [
  {},
  {},
  { limits: { eventSize: 190, eventNesting: 4 } },
  { decimal: 'comma', text: ['sensor'] },
  { timeUnit: 's' },
];
const [LEAD, EDITED] = [40, 120];

export function editedFile({ items, item, replaced, text }) {
  const edit = fc.tuple(
    fc.nat(EDITED - 1),
    fc.constantFrom('set', 'set', 'set', 'add', 'drop', 'turn'),
    fc.nat(14),
    item,
  );
  const byte = fc.constantFrom(...encoder.encode('"\\,:;{}[] \t\n\r0-.e\0'), 0x80, 0xc3, 0xed, 0xff);
  const damage = fc.tuple(fc.nat(5000), fc.nat(1), fc.array(byte, { maxLength: 1 }));
  const count = fc.constantFrom(2, 10, 50).chain((length) => fc.array(edit, { minLength: length, maxLength: length }));
  return fc.tuple(count, fc.array(damage, { maxLength: 2 })).map(([edits, damages]) => {
    const records = Array.from({ length: LEAD + EDITED + 400 }, (_, index) => items(index));
    for (const [index, how, at, value] of edits) {
      const record = records[records.length - 1 - 3 * index];
      const place = at % record.length;
      if (how === 'set') record[place] = replaced(record[place], value);
      else if (how === 'add') record.splice(place, 0, value);
      else if (how === 'drop') record.splice(place, record.length > 1 ? 1 : 0);
      else record.push(...record.splice(0, place));
    }
    const bytes = [...encoder.encode(text(records))];
    for (const [back, removed, added] of damages) bytes.splice(bytes.length - 1 - back, removed, ...added);
    return Uint8Array.from(bytes);
  });
}

export const plainFile = ({ items, text }, length) =>
  encoder.encode(text(Array.from({ length }, (_, index) => items(index))));
