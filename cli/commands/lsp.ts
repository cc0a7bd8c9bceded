import { createConnection } from 'vscode-languageserver/node';
import { LanguageServer } from '../../editor/lsp/server.js';
import { defineCommand } from '../command.js';
import { EXIT } from '../errors.js';
import { LSP_OPTIONS, loadDocumentOptions } from '../lsp/settings.js';

export const command = defineCommand({
  operands: '[INPUT...]',
  description:
    'A language server on standard input and output, for an editor to start. It completes the types and ' +
    'properties that it finds in the knowledge and at the start of each INPUT.',
  options: LSP_OPTIONS,
  run(inputs, values) {
    const connection = createConnection(process.stdin, process.stdout);
    // What a plugin prints must not end up among the protocol's messages.
    globalThis.console = new console.Console(process.stderr);
    new LanguageServer(connection, (params, warn) => loadDocumentOptions(inputs, values, params, warn)).listen();
    return EXIT.done;
  },
});
