# yaml-language-server: $schema=../../schemas/policy.json
rules:
  - id: small-refunds
    match: { tools: [orders.refund], agents: [support-bot], amount_up_to: 20.00 USD }
    action: allow
    cancel_window: 0s

limits:
  - id: refund-session
    categories: [refund]
    per: session
    max_calls: 5
    instead: Tell the customer that a colleague will take over, and hand the conversation to a person.

breakers:
  # The default is 50 a minute.
  - { id: refund-spike, categories: [refund], window: 1m, max_calls: 10 }

agents:
  support-bot: { autonomy: write, tools: [support.*, orders.*], user: ann, owner: ann }
