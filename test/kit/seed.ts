import fc from 'fast-check';

// Every property test runs from one seed, so that a failure replays. FAST_CHECK_SEED tries another.
fc.configureGlobal({ seed: Number(process.env.FAST_CHECK_SEED ?? 2053) });
