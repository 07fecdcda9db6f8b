// Rewrites src/message/symbols.json from the MQI constants that the ibmmq package ships.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const constants = createRequire(import.meta.url)('ibmmq/lib/mqidefs_linuxIntel.js');
const symbols = Object.entries(constants).filter(([name]) => /^MQ(RC|FB|AT|MT|PER)_/.test(name));
writeFileSync('src/message/symbols.json', `${JSON.stringify(Object.fromEntries(symbols), null, 2)}\n`);
