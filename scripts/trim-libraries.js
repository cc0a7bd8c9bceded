// Some inlined libraries import more than Cepra needs, which would slow every start that loads them.

const LIBRARIES = /node_modules[/\\](jsonld|lodash-es|rdfxml-streaming-parser)[/\\]/;

/** What stands in for each such import. */
const STAND_INS = {
  // A copy of Node's own module, for browsers.
  'readable-stream': `export { Transform } from 'node:stream';`,
  // JSON-LD is only expanded, and its contexts are never fetched.
  'rdf-canonize': 'export const NQuads = {};',
  './documentLoaders/node': 'module.exports = () => null;',
  // chevrotain asks for one key at a time, which lodash would parse as a path.
  './has.js': 'export default (object, key) => object != null && Object.hasOwn(object, key);',
};

const PREFIX = '\0trimmed:';

/** For rolldown. */
export const trimLibraries = {
  name: 'trim-libraries',
  resolveId: {
    filter: { id: new RegExp(`^(${Object.keys(STAND_INS).join('|')})$`) },
    handler: (id, importer) => (LIBRARIES.test(importer) ? PREFIX + id : null),
  },
  load: { filter: { id: /trimmed:/ }, handler: (id) => STAND_INS[id.slice(PREFIX.length)] },
};
