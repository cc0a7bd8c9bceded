// Runs the examples of the README and of each page in docs/, in a scratch folder that can import the built package.
//   file=NAME      the fence is written to that file (a js fence so marked is not run)
//   cepra          must compile, or with `invalid` must not
//   console        each `$ ` line is run, and the lines below it must appear in its output, in order; `…` skips any
//   js             must exit 0, and print what a `text output` fence straight after it has
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CompileError, compile } from '../index.js';

const ROOT = join(import.meta.dirname, '..');
const TIMEOUT = 120_000;

interface Fence {
  language: string;
  words: string[];
  body: string;
  line: number;
}

function fencesOf(page: string): Fence[] {
  return Array.from(page.matchAll(/^( *)(`{3,})(.*)\n([\s\S]*?)^ *\2 *$/gm), (match) => {
    const [, indent, , info, body] = match;
    const [language, ...words] = info.trim().split(/\s+/);
    const line = page.slice(0, match.index).split('\n').length;
    return { language, words, body: body.replace(new RegExp(`^${indent}`, 'gm'), ''), line };
  });
}

function makeScratch(): string {
  const folder = fs.mkdtempSync(join(tmpdir(), 'cepra-docs-'));
  fs.mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  fs.writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  fs.symlinkSync(ROOT, join(folder, 'node_modules/cepra'));
  fs.symlinkSync(join(ROOT, 'dist/cli.js'), join(folder, 'node_modules/.bin/cepra'));
  // Installing the package brings its dependencies too, and examples may import them.
  for (const name of Object.keys(JSON.parse(fs.readFileSync(join(ROOT, 'package.json'), 'utf8')).dependencies)) {
    fs.mkdirSync(dirname(join(folder, 'node_modules', name)), { recursive: true });
    fs.symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  }
  if (fs.existsSync(join(ROOT, 'examples'))) {
    fs.cpSync(join(ROOT, 'examples'), join(folder, 'examples'), { recursive: true });
  }
  return folder;
}

function spawn(folder: string, command: string, args: string[]) {
  const PATH = [join(folder, 'node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, NO_COLOR: '1' };
  return spawnSync(command, args, { cwd: folder, env, encoding: 'utf8', timeout: TIMEOUT, maxBuffer: 2 ** 28 });
}

function checkRules({ body, words }: Fence) {
  if (words.includes('invalid')) expect(() => compile(body)).toThrow(CompileError);
  else compile(body);
}

function checkSession(folder: string, { body }: Fence) {
  const steps = body.replaceAll('\\\n', '').split(/^\$ /m).slice(1);
  expect(steps, 'a console fence needs a line that starts with "$ "').not.toEqual([]);
  for (const [command, ...expected] of steps.map((step) => step.trimEnd().split('\n'))) {
    const { stdout, status } = spawn(folder, 'bash', [
      '-c',
      `exec 2>&1; ${command.replace(/\bnpx cepra\b/g, 'cepra')}`,
    ]);
    // With nothing to compare, only the status can show that a command is wrong.
    if (expected.every((line) => line.trim() === '…')) expect(status, `$ ${command}\n${stdout}`).toBe(0);
    let from = 0;
    for (const piece of expected.flatMap((line) => line.split('…')).map((part) => part.trim())) {
      const at = stdout.indexOf(piece, from);
      expect(at, `$ ${command}\n${stdout}\nlacks, in its place: ${piece}\n`).not.toBe(-1);
      from = at + piece.length;
    }
  }
}

function checkModule(folder: string, { body, line }: Fence, output: Fence | undefined) {
  const file = `example-${line}.js`;
  fs.writeFileSync(join(folder, file), body);
  const { stdout, stderr, status } = spawn(folder, process.execPath, [file]);
  expect(status, stderr).toBe(0);
  if (output) expect(stdout.trimEnd()).toBe(output.body.trimEnd());
}

const pages = ['README.md', ...fs.readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && fs.existsSync(join(ROOT, page)),
);

for (const page of pages) {
  const fences = fencesOf(fs.readFileSync(join(ROOT, page), 'utf8').replaceAll('\r\n', '\n'));
  const fileOf = ({ words }: Fence) => words.find((word) => word.startsWith('file='))?.slice('file='.length);
  const examples = fences.filter((fence) => fileOf(fence) || ['cepra', 'console', 'js'].includes(fence.language));
  if (examples.length === 0) continue;

  describe(page, () => {
    let folder: string;
    beforeAll(() => {
      folder = makeScratch();
    });
    afterAll(() => fs.rmSync(folder, { recursive: true }));

    // Files are written in the page's order, just before the first example that may read them.
    let unwritten: Fence[] = [];
    for (const fence of examples) {
      if (fileOf(fence)) unwritten.push(fence);
      if (fileOf(fence) && fence.language !== 'cepra') continue;
      const files = unwritten;
      unwritten = [];
      test(`${fence.language} at line ${fence.line}`, { timeout: TIMEOUT }, () => {
        for (const file of files) {
          const path = join(folder, fileOf(file) as string);
          fs.mkdirSync(dirname(path), { recursive: true });
          fs.writeFileSync(path, file.body);
        }
        const next = fences[fences.indexOf(fence) + 1];
        if (fence.language === 'cepra') checkRules(fence);
        else if (fence.language === 'console') checkSession(folder, fence);
        else checkModule(folder, fence, next?.language === 'text' && next.words.includes('output') ? next : undefined);
      });
    }
  });
}
