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
  - id: table
    tool: restaurants.book
    parameters: { restaurant: { $ref: pick.choice.name }, time: Friday 19:30, people: 2 }
  - id: mail
    tool: email.send
    parameters:
      to: sam@example.com
      subject: Dinner on Friday
      body:
        $text: |-
          We have a table at {{table.restaurant}}, {{table.address}}.
          {{table.time}}, booking {{table.id}}. See you there!
