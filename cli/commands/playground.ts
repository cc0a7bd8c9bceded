import { cpSync } from 'node:fs';
import { defineCommand } from '../command.js';
import { attempt, EXIT } from '../errors.js';
import { flag, HIGHEST_PORT, integer, text } from '../options.js';
import { openBrowser } from '../playground/browser.js';
import { checkVacant, SITE, serveSite } from '../playground/site.js';
import { print, tell } from '../terminal.js';

const USUAL_PORT = 4747;

export const command = defineCommand({
  operands: '',
  description: `Opens a page on which to write rules, step through events and ask why a rule did not fire.
It all runs in the browser. The server only hands out the page's files, and only to this machine.`,
  options: {
    port: integer(
      `The port to listen on; 0 takes any free one (default ${USUAL_PORT}, if that is free)`,
      0,
      HIGHEST_PORT,
    ),
    'no-open': flag('Print the address, and start no browser'),
    out: text('DIR', 'Write the page to this folder as a static site, and serve nothing'),
  },
  async run(_, { port, out, 'no-open': noOpen }) {
    if (out !== undefined) {
      checkVacant(out);
      attempt(`write ${out}`, () => cpSync(SITE, out, { recursive: true }));
      print(`Wrote the playground to ${out}. Any web server can serve it.`);
      return EXIT.done;
    }
    const site = await (port === undefined ? serveSite(USUAL_PORT).catch(() => serveSite(0)) : serveSite(port));
    print(`The playground is at ${site.address}`);
    tell('Ctrl-C stops it.');
    if (!noOpen) openBrowser(site.address);
    await site.closed;
    return EXIT.done;
  },
});
