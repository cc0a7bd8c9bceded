import { spawn } from 'node:child_process';
import { tell } from '../terminal.js';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

/** Starts the program that `BROWSER` names, or else the system's own choice. */
export function openBrowser(address: string): void {
  const program = process.env.BROWSER || (OPENERS[process.platform] ?? 'xdg-open');
  spawn(program, [address], { stdio: 'ignore', detached: true })
    .on('error', () => tell('No browser could be started. Open the address in one.'))
    .unref();
}
