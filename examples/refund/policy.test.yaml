tests:
  - name: The agent refunds a small amount with nobody asked
    call: { tool: orders.refund, agent: support-bot, parameters: { order: O1, cents: 2000 } }
    expect: { outcome: allow, tier: 3, rules: [small-refunds] }
  - name: One cent more needs a person
    call: { tool: orders.refund, agent: support-bot, parameters: { order: O1, cents: 2001 } }
    expect: { outcome: confirm, tier: 3 }
  - name: A large amount is typed, and flagged
    call: { tool: orders.refund, agent: support-bot, parameters: { order: O1, cents: 48000 } }
    expect: { outcome: confirm, tier: 4, flags: [limit_exceeded, unusual_amount] }
