# Run with: dlqh test rules/ams-quarantine.test.yaml
cases:
  - name: A message that failed its policy is quarantined as it is
    message: &sealed { DESTQ: PAYMENTS, REASON: MQRC_SECURITY_ERROR }
    expect: { queue: AMS.QUARANTINE, header: kept, attempts: 1 }

  - name: It stays if the quarantine queue is missing
    message: *sealed
    queues:
      AMS.QUARANTINE: MQRC_UNKNOWN_OBJECT_NAME
    expect: { fate: left, attempts: 3, time: 2m }

  - name: Anything else is left in sight
    message: { DESTQ: PAYMENTS, REASON: MQRC_Q_FULL }
    expect: { fate: left, attempts: 0 }
