# dinner.yaml and one more step. It needs CALDAV_URL.
task_description: Book dinner on Friday, tell Sam, and put it in the calendar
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
  # It reaches nobody else and can be undone, so it is announced and runs unless someone cancels.
  - id: event
    tool: calendar.create
    parameters:
      title: { $text: 'Dinner at {{table.restaurant}}' }
      start: { $ref: table.start }
      location: { $ref: table.address }
      description: { $text: 'Booking {{table.id}}' }
