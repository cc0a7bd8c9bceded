#!/usr/bin/env node
import { importScript } from '../hosts/scripts.js';

// The scripts have their own copy of the engine. A plugin may import the library, and must then share its classes.
const hasPlugin = process.argv.some((arg) => arg.startsWith('--plugin'));
await (hasPlugin ? import('./dispatch.js') : importScript('./dispatch.js'));
