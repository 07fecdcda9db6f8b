const MAX_LINES = 60;

/** The seed, the broken promise, the table, the latest events that bear on it, and how to see it again. */
export function describeFailure({ seed, failure: { promise, text, about }, trace }, bugName) {
  const isTable = (line) => line.includes(' | ');
  const bearsOnIt = (line) => {
    const names = line.match(/\bm\d+\b/g);
    return !names || about.length === 0 || names.some((name) => about.includes(name));
  };
  const lines = trace.filter(bearsOnIt);
  const early = lines.slice(0, -MAX_LINES).filter((line) => isTable(line) || line.includes(' is sent: '));
  return [
    `Seed ${seed} breaks "${promise}": ${text}`,
    '',
    ...(lines.length > MAX_LINES ? [...early, '     ...'] : []),
    ...lines.slice(-MAX_LINES),
    '',
    `Replay it, with every event: npm run simulate -- --from ${seed} --seeds 1 --trace${bugName ? ` --bug ${bugName}` : ''}`,
  ].join('\n');
}

export const describeHits = (hits) =>
  Object.entries(hits)
    .map(([name, count]) => `${String(count).padStart(9)}  ${name}`)
    .join('\n');
