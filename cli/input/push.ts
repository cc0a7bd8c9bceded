import { Fault, type InputEvent, type InputRejection, rejectionOf } from '../../formats/reader.js';
import type { Engine, StartOptions } from '../../index.js';
import type { Inputs } from './inputs.js';

type Reject = (rejection: InputRejection) => void;

/** What an engine that takes these inputs must be started with. */
export function intakeOptions(inputs: Inputs, reject: Reject): Pick<StartOptions, 'maxDelay' | 'onReject'> {
  return {
    maxDelay: inputs.maxDelay,
    onReject: ({ event, cause, message }) => reject(rejectionOf(event as InputEvent, new Fault(cause, message))),
  };
}

export async function pushAll(inputs: Inputs, engine: Engine, reject: Reject): Promise<void> {
  for await (const batch of inputs.batches(reject)) for (const event of batch) engine.pushSource(event);
}
