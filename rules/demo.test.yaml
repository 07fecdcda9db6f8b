# Run with: dlqh test rules/demo.test.yaml
cases:
  - name: A reply to a program that has gone is discarded
    message: { DESTQ: AMQ.6790A1B2, REASON: MQRC_UNKNOWN_OBJECT_NAME, PERSIST: MQPER_NOT_PERSISTENT }
    expect: { fate: discarded, attempts: 0 }

  - name: A persistent reply is not
    message: { DESTQ: AMQ.6790A1B2, REASON: MQRC_UNKNOWN_OBJECT_NAME, PERSIST: MQPER_PERSISTENT }
    expect: { fate: left, attempts: 0 }

  - name: A sealed message is quarantined
    message: { DESTQ: PAYMENTS.IN, REASON: MQRC_SECURITY_ERROR }
    expect: { queue: AMS.QUARANTINE, header: kept, attempts: 1 }

  - name: A queue that is enabled again gets its message
    message: { DESTQ: ORDERS.IN, REASON: MQRC_PUT_INHIBITED }
    expect: { queue: ORDERS.IN, header: stripped, attempts: 1 }

  - name: A report that still does not fit overflows
    message: { DESTQ: REPORTS.IN, REASON: MQRC_Q_FULL }
    queues:
      REPORTS.IN: MQRC_Q_FULL
    expect: { queue: REPORTS.OVERFLOW, attempts: 3, time: 2s }
