/** MQCMIT vouches only for persistent messages, and MQSTAT only for all the puts since it was last called. */
export function asynchronous(world) {
  /** For each connection, its asynchronous puts that MQSTAT has yet to count, and those of its open unit of work. */
  const books = new Map();
  const bookOf = (tap) => books.get(tap) ?? books.set(tap, { uncounted: 0, puts: [] }).get(tap);

  return {
    put(tap, { process, stay: { subject } }, { isAsync, isLost, isRefused }) {
      const book = bookOf(tap);
      const fail = (text) => world.fail('never lost', `${process.name} put ${subject.name} ${text}`, subject);
      if (isRefused && book.puts.some((put) => put.isLost)) world.hit('path: put failed after an asynchronous one');
      if (!isAsync) return;
      if (subject.md.persistence === 0) fail('asynchronously, though it is not persistent');
      if (process.tuning.syncPuts) fail('asynchronously, under --sync-puts');
      if (book.uncounted > book.puts.length) fail('asynchronously, while MQSTAT still held the counts of earlier puts');
      if (isRefused) return;
      book.uncounted++;
      book.puts.push({ subject, isLost });
      book.isConfirmed = false;
    },

    counted(tap, counts) {
      const book = bookOf(tap);
      book.uncounted = 0;
      book.isConfirmed = counts?.succeeded === book.puts.length && counts.failed + counts.warned === 0;
    },

    endsWork(tap, process, isCommit) {
      const book = bookOf(tap);
      const puts = book.puts.splice(0);
      if (puts.length === 0) return;
      const first = puts.findIndex(({ isLost }) => isLost);
      const place = first === 0 ? 'first' : first === puts.length - 1 ? 'last' : 'middle';
      if (first >= 0) world.hit(`path: ${place} asynchronous put failed`);
      if (!isCommit) return;
      if (book.isConfirmed) return world.hit('path: asynchronous puts confirmed');
      world.fail('never lost', `${process.name} commits puts that MQSTAT has not confirmed`, puts[0].subject);
    },
  };
}
