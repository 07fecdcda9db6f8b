# Run with: dlqh test rules/inquiries.test.yaml
cases:
  - name: An inquiry is delivered if its queue clears in time
    message: &inquiry { DESTQ: INQ.STOCK, REASON: MQRC_Q_FULL, PERSIST: MQPER_NOT_PERSISTENT }
    queues:
      INQ.STOCK: { refuses: MQRC_Q_FULL, until: 15s }
    expect: { queue: INQ.STOCK, header: stripped, attempts: 3, time: 20s }

  - name: A stale inquiry is discarded
    message: *inquiry
    queues:
      INQ.STOCK: MQRC_Q_FULL
    expect: { fate: discarded, attempts: 3, time: 30s }

  - name: A persistent inquiry is never discarded
    message: { DESTQ: INQ.STOCK, REASON: MQRC_Q_FULL, PERSIST: MQPER_PERSISTENT }
    queues:
      INQ.STOCK: MQRC_Q_FULL
    expect: { fate: left, attempts: 3 }

  - name: Other non-persistent messages are parked
    message: { DESTQ: ORDERS, REASON: MQRC_Q_FULL, PERSIST: MQPER_NOT_PERSISTENT }
    expect: { queue: DLQ.PARKED, header: kept, attempts: 1 }
