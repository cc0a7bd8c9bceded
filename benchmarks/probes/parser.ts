// Parses a file on one thread and does nothing with the result: the yardstick for `cepra run`.
import { createReadStream } from 'node:fs';
import { extname } from 'node:path';

const RDF_FORMATS: Readonly<Record<string, string>> = {
  '.nt': 'N-Triples',
  '.nq': 'N-Quads',
  '.ttl': 'Turtle',
  '.trig': 'TriG',
};

const file = process.argv[2];
const extension = extname(file);
const input = createReadStream(file, 'utf8');

if (extension === '.jsonl') {
  let unfinished = '';
  for await (const chunk of input) {
    const lines = (unfinished + chunk).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines) JSON.parse(line);
  }
} else if (extension === '.csv') {
  const { default: Papa } = await import('papaparse');
  Papa.parse(input, { chunk(): void {}, complete(): void {} });
} else {
  const { Parser } = await import('n3');
  // The callback form is n3's fastest.
  new Parser({ format: RDF_FORMATS[extension] }).parse(input, (error) => {
    if (error) throw error;
  });
}
