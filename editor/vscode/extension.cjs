const { workspace } = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

exports.activate = async (context) => {
  const settings = workspace.getConfiguration('cepra');
  const [command, ...args] = settings.get('command');
  const client = new LanguageClient(
    'Cepra',
    { command, args },
    {
      documentSelector: [{ language: 'cepra' }],
      initializationOptions: { knowledge: settings.get('knowledge'), inputs: settings.get('inputs') },
    },
  );
  context.subscriptions.push(client);
  await client.start();
};
