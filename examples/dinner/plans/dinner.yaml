task_description: Book dinner on Friday, and tell Sam
steps:
  - id: search
    tool: restaurants.search
    parameters: { cuisine: Italian, people: 2 }
  - id: pick
    tool: ask
    parameters:
      question: Which restaurant?
      options: { $ref: search.hits }
      label: name
  # These two are confirmed together: they share a group, the mail needs the table, and neither uses the other's result.
  - id: table
    tool: restaurants.book
    group: evening
    parameters: { restaurant: { $ref: pick.choice.name }, time: Friday 19:30, people: 2 }
  - id: mail
    tool: email.send
    group: evening
    needs: [table]
    parameters:
      to: sam@example.com
      subject: Dinner on Friday
      body:
        $text: |-
          We have a table at {{pick.choice.name}}, {{pick.choice.address}}.
          Friday 19:30. See you there!
