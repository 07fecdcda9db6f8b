# Run with: dlqh test rules/overflow.test.yaml
cases:
  - name: An order goes home once there is room
    message: &order { DESTQ: ORDERS, REASON: MQRC_Q_FULL }
    queues:
      ORDERS: { refuses: MQRC_Q_FULL, until: 1m }
    expect: { queue: ORDERS, header: stripped, attempts: 3, time: 1m }

  - name: After five attempts it overflows, with its header
    message: *order
    queues:
      ORDERS: MQRC_Q_FULL
    expect: { queue: ORDERS.OVERFLOW, header: kept, attempts: 6, time: 2m 30s }

  - name: It is parked if the overflow queue is full too
    message: *order
    queues:
      ORDERS: MQRC_Q_FULL
      ORDERS.OVERFLOW: MQRC_Q_FULL
    expect: { queue: DLQ.PARKED, header: kept, attempts: 7 }

  - name: A message for another queue is parked at once
    message: { DESTQ: INVOICES, REASON: MQRC_Q_FULL }
    expect: { queue: DLQ.PARKED, attempts: 1 }
