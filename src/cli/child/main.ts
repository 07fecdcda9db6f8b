// The process that dlqh starts for each queue manager. A site runs dozens, so it loads only what its operations need.
import { keepHeapSmall } from '../heap.js';
import { OPERATIONS } from './operations.js';
import { serveParent } from './server.js';

keepHeapSmall();
serveParent(OPERATIONS);
