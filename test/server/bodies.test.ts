import { constants, open } from 'node:fs/promises';
import { expect, test, vi } from 'vitest';
import { Bodies, roomForBody } from '../../hosts/serve/store/bodies.js';
import { site } from './site.js';

vi.mock('node:fs/promises', { spy: true });

test.each([true, false])('a body is stored as it is, where direct writes work: %s', async (works) => {
  const real = await vi.importActual<typeof import('node:fs/promises')>('node:fs/promises');
  vi.mocked(open).mockImplementation(async (name, flags) => {
    if (!works && Number(flags) & constants.O_DIRECT) throw Object.assign(new Error(), { code: 'EINVAL' });
    return real.open(name, flags);
  });
  const [bodies, room] = [new Bodies(site('').cwd), roomForBody(20_000)];
  for (const [from, to] of [
    [0, 20_000],
    [0, 8192],
    [0, 4097],
    [3, 5000],
  ]) {
    const body = room.subarray(from, to).fill(`text of ${to}`);
    expect((await bodies.write(1, body).read()).equals(body)).toBe(true);
  }
});
