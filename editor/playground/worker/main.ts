// The worker's entry: it answers one request at a time.
import { Api, type Reply, type Request } from './api.js';

const api = new Api();

async function answer({ method, args }: Request): Promise<Reply> {
  try {
    return { result: await Reflect.apply(api[method], api, args) };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

addEventListener('message', async ({ data }: MessageEvent<Request>) => postMessage(await answer(data)));
