// Loaded into a measured process. Its own getrusage would not do: on Linux, the peak there includes its parent's.
const { readFileSync, writeFileSync } = process.getBuiltinModule('node:fs');

process.on('exit', () => {
  const [, peakKilobytes] = /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
  const { user, system } = process.cpuUsage();
  writeFileSync(
    process.env.BENCH_USAGE_FILE,
    JSON.stringify({ peakBytes: 1024 * peakKilobytes, cpuMicros: user + system }),
  );
});
