# Several refactoring goals at once. Each gets its own job, limits and pull request.
name: Greenpatch refactorings

on:
  workflow_dispatch:

permissions: {}

jobs:
  refactor:
    name: Refactor
    strategy:
      fail-fast: false
      matrix:
        goal: # choose goals that touch different files
          - Split the longest function in the parser.
          - Replace os.path with pathlib in the scripts folder.
          - Remove dead code from the reporting module.
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read # the state of CI
      contents: write # branches and run records
      pull-requests: write # the pull requests
    concurrency:
      group: greenpatch-goal-${{ strategy.job-index }}
    steps:
      - uses: <owner>/greenpatch@<commit> # a copy that you trust with your key
        with:
          api-key: ${{ secrets.GREENPATCH_API_KEY }} # zizmor: ignore[secrets-outside-env]
          goal: ${{ matrix.goal }}
          max-cost-usd: 1
