name: Greenpatch
description: Turns issues into pull requests, with evidence that it measured itself.
branding:
  icon: git-pull-request
  color: green

# Generated from bot/settings.py by `python -m tests.support.reference`.
inputs:
  model:
    description: >-
      `anthropic:NAME`, `openai:NAME`, `chat:NAME` or a preset such as `ollama:NAME`. Default: by the key.
  base-url:
    description: >-
      The model's endpoint. For `chat:` and `openai:` it ends in `/v1`.
  api-key:
    description: >-
      The model's key. Default: the provider's usual variable.
  price:
    description: >-
      `INPUT,OUTPUT` in USD per million tokens, for a model whose price is not known.
  context-window:
    description: >-
      The model's window in tokens, where it is not known.
  effort:
    description: >-
      How hard the model reasons. Default: the provider's.
  helper-model:
    description: >-
      A cheaper model for sub-agents.
  retry-model:
    description: >-
      A stronger model for the attempts after the first.
  approval-model:
    description: >-
      A model that judges the actions which no rule covers.
  max-iterations:
    description: >-
      The most model replies in a run, whoever asks for them. Default: `100`.
  max-minutes:
    description: >-
      The most time that a run takes. Default: `30`.
  max-cost-usd:
    description: >-
      The most that a run spends on models. Default: `3.0`.
  max-issue-cost-usd:
    description: >-
      The most that all runs on one issue or pull request spend together.
  attempts:
    description: >-
      How often a run may start afresh after a failed gate, the first try included. Default: `1`.
  setup:
    description: >-
      Commands that install dependencies, with a network. Default: discovered.
  build:
    description: >-
      Commands that build each judged tree, offline. Default: discovered.
  test:
    description: >-
      Commands that run the tests. Default: discovered.
  lint:
    description: >-
      Commands that run linters, type checkers and formatters in check mode. Default: discovered.
  old-failures:
    description: >-
      The verdict for failures that the base has too. Default: `review`.
  protected:
    description: >-
      Further paths that no change may touch, as `.gitignore` patterns.
  max-changed-lines:
    description: >-
      The largest change, lock files aside. Default: `3000`.
  second-look:
    description: >-
      Whether a fresh context reads the change before it is published. Default: `true`.
  allow:
    description: >-
      Actions that need no approval, as `TOOL` or `TOOL(PATTERN)`.
  ask:
    description: >-
      Actions that need a person's approval.
  deny:
    description: >-
      Actions that are refused. A reason for the model may follow ` # `.
  notes:
    description: >-
      Whether the model may propose short notes for later runs. Default: `false`.
  label:
    description: >-
      The label that starts a fix. Default: `greenpatch`.
  assignee:
    description: >-
      An account whose assignment to an issue starts a fix.
  allowed-bots:
    description: >-
      Bot accounts that may ask, such as `triage[bot]`.
  goal:
    description: >-
      What a scheduled or dispatched refactoring should achieve. Default: it picks a target.
  plan-first:
    description: >-
      Whether a fix on an issue always starts with a plan for a person to approve. Default: `false`.
  max-ci-repairs:
    description: >-
      The most rounds of repair on one pull request when its CI fails. Default: `2`.
  max-open-refactors:
    description: >-
      No refactoring starts while this many are open. Default: `3`.
  max-refactor-lines:
    description: >-
      The largest refactoring. Default: `400`.
  sign-commits:
    description: >-
      Whether to commit through the API, which signs, even where no rule requires it. Default: `false`.
  record:
    description: >-
      Whether a run's record is pushed to `refs/greenpatch/runs/`, or kept to the artifact. Default: `ref`.
  github-token:
    description: >-
      A token for GitHub. Default: `GITHUB_TOKEN`.
  app-id:
    description: >-
      A GitHub App to act as, in place of a token.
  app-private-key:
    description: >-
      That App's private key.
  sandbox:
    description: >-
      What confines commands. `auto` never picks `none`. Default: `auto`.
  network:
    description: >-
      Hosts that the agent and the checks may reach, such as `example.org` or `localhost:5432`.
  pass-env:
    description: >-
      Names of variables to pass into the sandbox.
  doc-hosts:
    description: >-
      Hosts whose pages the model may read.
  mcp-servers:
    description: >-
      MCP servers in the usual `mcpServers` JSON form, or the path of such a file.
  publish-mcp-results:
    description: >-
      Whether results from MCP servers go into the record. Default: `false`.
  runs-dir:
    description: >-
      Where records are kept. Default: `~/.local/state/greenpatch/runs`.

outputs:
  outcome:
    description: done, no_change, needs_human, ignored, gate_failed, limit_reached or error.
    value: ${{ steps.run.outputs.outcome }}
  verdict:
    description: pass, review or fail. Empty if no change was judged.
    value: ${{ steps.run.outputs.verdict }}
  pull-request:
    description: The address of the pull request that was opened or revised.
    value: ${{ steps.run.outputs.pull-request }}
  branch:
    description: The branch that was pushed.
    value: ${{ steps.run.outputs.branch }}
  commit:
    description: The commit that was pushed. Its tree is the one that the gate judged.
    value: ${{ steps.run.outputs.commit }}
  cost-usd:
    description: What the run spent on models.
    value: ${{ steps.run.outputs.cost-usd }}
  record:
    description: The folder that holds the run's trajectory, patch, result and report.
    value: ${{ steps.run.outputs.record }}

runs:
  using: composite
  steps:
    - name: Install Greenpatch
      id: install
      shell: bash
      env:
        SANDBOX: ${{ inputs.sandbox || env.GREENPATCH_SANDBOX }}
      run: |
        if [[ $OSTYPE != linux* ]]; then
          echo "::error::Greenpatch needs a Linux runner."
          exit 1
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/greenpatch-XXXXXXXX")
        printf 'folder=%s\nname=%s\n' "$folder" "${folder##*/}" >> "$GITHUB_OUTPUT"
        [[ ${SANDBOX,,} =~ landlock|none ]] || bash "$GITHUB_ACTION_PATH/.ci/enable-bubblewrap" &
        bash "$GITHUB_ACTION_PATH/.ci/install" "$folder"
        wait

    - name: Run Greenpatch
      id: run
      shell: bash
      env:
        FOLDER: ${{ steps.install.outputs.folder }}
        GITHUB_TOKEN: ${{ env.GITHUB_TOKEN || github.token }}
        GREENPATCH_ACTION_INPUTS: ${{ toJSON(inputs) }}
      # A cancelled job signals only the step's first process, so the bot takes the shell's place.
      run: |
        export GREENPATCH_RUNS_DIR=${GREENPATCH_RUNS_DIR:-$FOLDER/runs}
        exec "$FOLDER/bin/greenpatch" action

    - name: Keep the record
      if: always() && steps.run.outputs.record && steps.run.outputs.outcome != 'ignored'
      continue-on-error: true # Enterprise Server refuses this version, and a full quota undoes no pull request
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.install.outputs.name }}
        path: ${{ steps.run.outputs.record }}
        if-no-files-found: ignore
