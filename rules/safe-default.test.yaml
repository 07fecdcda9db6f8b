# Run with: dlqh test rules/safe-default.test.yaml
cases:
  - name: A full queue that recovers gets its message
    message: { DESTQ: APP.IN, REASON: MQRC_Q_FULL }
    queues:
      APP.IN: { refuses: MQRC_Q_FULL, until: 150s }
    expect: { queue: APP.IN, header: stripped, attempts: 4, time: 3m }

  - name: A queue that stays inhibited is tried ten times, then the message is parked
    message: { DESTQ: APP.IN, REASON: MQRC_PUT_INHIBITED }
    queues:
      APP.IN: MQRC_PUT_INHIBITED
    expect: { queue: DLQ.PARKED, header: kept, attempts: 11, time: 10m }

  - name: What time cannot heal is parked at once
    message: { DESTQ: APP.IN, REASON: MQRC_NOT_AUTHORIZED }
    expect: { queue: DLQ.PARKED, header: kept, attempts: 1, time: 0s }

  - name: A message that keeps coming back is parked
    message: { DESTQ: APP.IN, DESTQM: QMB, REASON: MQRC_Q_FULL }
    queues:
      APP.IN at QMB: { bounces: MQRC_Q_FULL }
    expect: { queue: DLQ.PARKED, attempts: 11 }

  - name: Nothing is discarded, even with nowhere to park it
    message: { DESTQ: APP.IN, REASON: MQRC_UNKNOWN_OBJECT_NAME, PERSIST: MQPER_NOT_PERSISTENT }
    queues:
      DLQ.PARKED: MQRC_Q_FULL
    expect: { fate: left, attempts: 3 }

  - name: A message with no dead-letter header stays
    message: { MQDLH: no }
    expect: { fate: left, attempts: 0, rule: none }
