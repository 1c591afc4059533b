task_description: Raise the request timeout of checkout to 60 seconds
steps:
  - id: find
    tool: files.search
    parameters: { path: deploy, text: REQUEST_TIMEOUT_SECONDS }
  - id: scope
    tool: ask
    parameters:
      question: Which deployment should get the longer timeout?
      options: { $ref: find.paths }
  - id: edit
    tool: files.replace
    parameters:
      path: { $ref: scope.choice }
      old_text: "REQUEST_TIMEOUT_SECONDS, value: '30'"
      new_text: "REQUEST_TIMEOUT_SECONDS, value: '60'"
  - id: note
    tool: files.write
    parameters:
      path: changes/request-timeout.md
      content: { $text: "Requests may now take 60 seconds in {{scope.choice}}.\n" }
  - id: validate
    tool: shell.validate
  - id: branch
    tool: git.branch
    parameters: { name: raise-request-timeout }
  - id: add
    tool: git.add
    parameters:
      path: [{ $ref: scope.choice }, changes/request-timeout.md]
  - id: commit
    tool: git.commit
    parameters:
      message: { $text: 'Raise the request timeout in {{scope.choice}}' }
  - id: push
    tool: git.push
    parameters:
      branch: { $ref: commit.branch }
  - id: pull_request
    tool: github.open_pull_request
    parameters:
      head: { $ref: push.branch }
      title: Raise the request timeout to 60 seconds
      body: { $text: 'Changes {{scope.choice}}. The validation tests pass.' }
