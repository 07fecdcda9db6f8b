/** Each unit of work commits one audit message for each of its steps, and no other. */
export function audited(world) {
  return {
    committed(process, steps, audits) {
      const said = audits.map(({ data }) => JSON.parse(data.toString()));
      const done = steps.map(({ kind, stay, put }) => ({
        msgId: stay.message.md.hex('msgId'),
        outcome: kind === 'discarded' ? kind : 'moved',
        target: put?.target.split('@')[0] ?? null,
      }));
      const spell = (records) => records.map(({ msgId, outcome, target }) => `${msgId} ${outcome} ${target}`).sort();
      if (audits.length > 0) world.hit('path: audited');
      if (spell(said).join() === spell(world.isAudited ? done : []).join()) return;
      const text = `${process.name} committed [${spell(done)}] with the audit messages [${spell(said)}]`;
      world.fail('true audit', text, ...steps.map(({ subject }) => subject));
    },
  };
}
