import { open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** After a crash, the file is either whole or as it was before. */
export async function writeWhole(file: string, content: string | Uint8Array): Promise<void> {
  const draft = `${dirname(file)}/draft.tmp`;
  try {
    await writeFile(draft, content, { flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  // Windows cannot flush a folder, and does not need to.
  if (process.platform === 'win32') return;
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
}
