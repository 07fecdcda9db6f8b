// The process that dlqh starts for each queue manager. A site runs dozens, so it loads only what its operations need.
import { tuneV8 } from '../v8.js';
import { OPERATIONS } from './operations.js';
import { serveParent } from './server.js';

tuneV8();
serveParent(OPERATIONS);
