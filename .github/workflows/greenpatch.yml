name: Greenpatch

# A finished workflow only starts a repair on the bot's own branch, and its code runs only in the sandbox.
on: # zizmor: ignore[dangerous-triggers]
  issues:
    types: [labeled]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  workflow_run:
    workflows: ["CI"]
    types: [completed]
    branches: ["greenpatch/**", "greenpatch-*"]
  schedule: # a refactoring each Monday
    - cron: "17 4 * * 1"
  workflow_dispatch:
    inputs:
      goal:
        description: What to refactor. Leave it empty, and the bot chooses.

permissions: {}

jobs:
  greenpatch:
    name: Greenpatch
    # This only saves starting a runner. The bot itself checks who may ask.
    if: >-
      github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
      || github.event.label.name == 'greenpatch'
      || contains(github.event.comment.body, '/greenpatch')
      || contains(github.event.review.body, '/greenpatch')
      || (github.event.review.state == 'changes_requested'
      && startsWith(github.event.pull_request.head.ref, 'greenpatch'))
      || github.event.workflow_run.conclusion == 'failure'
      || github.event.workflow_run.conclusion == 'timed_out'
    runs-on: ubuntu-latest
    timeout-minutes: 60 # keep it above the bot's own max_minutes, so that it can save its work
    permissions:
      actions: read # the state and the logs of CI
      contents: write # branches and run records
      issues: write # the status comment
      pull-requests: write # pull requests and answers to reviews
    concurrency: # requests on one issue or pull request wait in line, and none is dropped
      group: >-
        greenpatch-${{ github.event.issue.number || github.event.pull_request.number
        || github.event.workflow_run.pull_requests[0].number || 'refactor' }}
      queue: max
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }} # no pull request may supply the action
          persist-credentials: false
      # If the tests need a toolchain that the runner lacks, set it up here.
      - uses: ./
        with:
          api-key: ${{ secrets.GREENPATCH_API_KEY }} # zizmor: ignore[secrets-outside-env]
