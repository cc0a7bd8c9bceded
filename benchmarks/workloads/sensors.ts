import { NAMESPACE } from './streams.js';

const MODELS = 20;

/** In Turtle: each IRI key of the streams is a sensor of some model, and each model has a limit from 80 up. */
export function sensorKnowledge(sensors: number): string {
  return [
    `@prefix : <${NAMESPACE}> .`,
    ...Array.from({ length: sensors }, (_, sensor) => `:sensor${sensor} :model :model${sensor % MODELS} .`),
    ...Array.from({ length: MODELS }, (_, model) => `:model${model} :limit ${80 + model} .`),
  ].join('\n');
}
