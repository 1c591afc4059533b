# The kitchen has no birthday cake, so the second step fails and the table is cancelled again.
task_description: Book a birthday dinner with a cake, and invite Sam
on_failure: rollback
steps:
  - id: table
    tool: restaurants.book
    parameters: { restaurant: Osteria del Ponte, time: Saturday 20:00, people: 6 }
  - id: cake
    tool: restaurants.preorder
    parameters: { booking: { $ref: table.id }, dish: birthday cake }
  - id: mail
    tool: email.send
    needs: [cake]
    parameters:
      to: sam@example.com
      subject: Birthday dinner on Saturday
      body: { $text: 'Come to {{table.restaurant}}, {{table.time}}. There will be cake.' }
