// A reader thread's entry.
import { importScript } from '../../scripts.js';

void importScript('./worker.js');
