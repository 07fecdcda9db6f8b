const HEADER_BYTES = 172;

/** What arrives is, byte for byte, what was on the queue: with its outer header or without, as the rule says. */
export function neverAltered(world) {
  function compare({ process, subject, stay, put, arrivals: [{ message }] }, allowedToKeep: boolean[]) {
    const fail = (what) => world.fail('never altered', `${process.name} changed ${what} of ${subject.name}`, subject);
    const [header] = stay.headers;
    const isKept = !header || message.length === stay.message.length;
    if (header && !allowedToKeep.includes(isKept)) fail('the header');
    if (header && isKept && process.table) world.hit('path: delivered with its header');
    if (!message.data.equals(stay.message.data.subarray(isKept ? 0 : HEADER_BYTES))) fail('the data');

    // The expiry is put as it was got, and runs on from the put. The BackoutCount is MQ's own.
    const expiry = message.md.integer('expiry');
    const tenthsSincePut = stay.got.expiry < 0 ? 0 : Math.ceil((world.clock.now() - put.at) / 100);
    if (expiry > stay.got.expiry || expiry < stay.got.expiry - tenthsSincePut) fail('the expiry');
    const described = isKept ? {} : { format: header.format, encoding: header.encoding, ccsid: header.ccsid };
    const expected = stay.message.md.with({ ...described, expiry, backoutCount: 0 });
    const offset = expected.bytes.findIndex((byte, at) => byte !== message.md.bytes[at]);
    if (offset >= 0) fail(`byte ${offset} of the MQMD`);
  }

  return {
    restored: (step) => compare(step, [true]),

    moved(step) {
      const { process, subject, put } = step;
      if (!process.table) return compare(step, [process.destination.keepHeader === true]);
      const rules = put.rules.filter(
        ({ asSender }) => put.asUser === (asSender ? subject.md.userIdentifier : undefined),
      );
      if (rules.length === 0) world.fail('never altered', `${subject.name} was put with the wrong authority`, subject);
      if (put.asUser) world.hit('path: delivered as its sender');
      compare(
        step,
        rules.map(({ keepHeader }) => keepHeader),
      );
    },
  };
}
