name: perfrep diff
description: Build a commit and its first parent, profile both, and fail if the commit is slower.

inputs:
  build:
    description: >-
      A bash script that builds one side. It runs in a fresh checkout of each,
      without submodules. $SIDE is base or head.
    required: true
  run:
    description: >-
      The command to measure. It runs in the folder that holds the checkouts
      base and head, and $SIDE in it is replaced by each of those names.
    required: true
  options:
    description: Options for perfrep diff, quoted as in bash.
    default: ''
  base:
    description: A full commit hash, a branch or a tag to compare with, in place of the first parent.
    default: ''

runs:
  using: composite
  steps:
    - name: Check out both sides
      id: sides
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_RUN: ${{ inputs.run }}
      run: |
        fail() { echo "::error::$*"; exit 2; }
        grep -Eq '[$]SIDE\b|[$][{]SIDE[}]' <<<"$INPUT_RUN" ||
          fail "The input run has no \$SIDE, so both sides would run the same build. Write, for example: \$SIDE/build/app"
        head=$(git rev-parse --verify HEAD) || fail "There is no checkout: put actions/checkout before this action."

        base=$INPUT_BASE
        if [[ -z $base ]]; then
          if [[ $GITHUB_EVENT_NAME == pull_request_target ]]; then
            fail "pull_request_target doesn't check out the pull request: use pull_request."
          elif [[ $GITHUB_EVENT_NAME == pull_request && $head != "$GITHUB_SHA" ]]; then
            fail "The checkout is not the pull request's merge commit: remove ref from actions/checkout, or set the input base."
          fi
          # A shallow clone hides the parents from rev-parse, but the commit still names them.
          base=$(git cat-file commit "$head" | sed -n '2s/^parent //p')
          [[ -n $base ]] || fail "The commit has no parent to compare with: set the input base."
        fi
        if ! commit=$(git rev-parse --quiet --verify "$base^{commit}"); then
          fetch=(git fetch --quiet --no-tags --no-recurse-submodules)
          [[ $(git rev-parse --is-shallow-repository) == false ]] || fetch+=(--depth=1)
          "${fetch[@]}" -- origin "$base" ||
            fail "Can't fetch $base: give actions/checkout fetch-depth: 2 for the first parent, or 0 for any commit."
          commit=$(git rev-parse --verify 'FETCH_HEAD^{commit}')
        fi

        # Paths of equal length keep the layout of strings and of the stack the same.
        folder=$(mktemp -d "$RUNNER_TEMP/perfrep-XXXXXX")
        git worktree add --detach "$folder/base" "$commit"
        git worktree add --detach "$folder/head" "$head"
        echo "folder=$folder" >>"$GITHUB_OUTPUT"
        command -v go >/dev/null || echo "needs-go=true" >>"$GITHUB_OUTPUT"

    # Only without one, since setup-go changes the Go of every later step.
    - name: Install Go
      if: steps.sides.outputs.needs-go
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - name: Build perfrep
      shell: bash
      env:
        PERFREP_FOLDER: ${{ steps.sides.outputs.folder }}
      run: |
        # From 1.21 on, Go fetches the version that go.mod asks for. The job's own settings don't apply here.
        cd "$GITHUB_ACTION_PATH"
        CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOOS='' GOARCH='' GOFLAGS='-buildvcs=false -pgo=off' \
          go build -o "$PERFREP_FOLDER/perfrep" ./cmd/perfrep

    - name: Allow perf events
      shell: bash
      env:
        PERFREP_FOLDER: ${{ steps.sides.outputs.folder }}
      run: |
        can_record() { "$PERFREP_FOLDER/perfrep" record --quiet -o /dev/null true; }
        if ! can_record 2>/dev/null; then
          if (($(</proc/sys/kernel/perf_event_paranoid) > 2)); then
            sudo -n sysctl kernel.perf_event_paranoid=2 || true
          fi
          can_record # or say why not
        fi

    - name: Build both sides
      shell: bash
      env:
        PERFREP_FOLDER: ${{ steps.sides.outputs.folder }}
        INPUT_BUILD: ${{ inputs.build }}
      run: |
        for side in base head; do
          echo "::group::Build the $side"
          cd "$PERFREP_FOLDER/$side"
          if ! SIDE=$side bash -eo pipefail -c "$INPUT_BUILD"; then
            echo "::error::The $side doesn't build."
            exit 2
          fi
          echo "::endgroup::"
        done

    - name: Compare
      shell: bash # with pipefail, which keeps perfrep's status
      env:
        PERFREP_FOLDER: ${{ steps.sides.outputs.folder }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_OPTIONS: ${{ inputs.options }}
      run: |
        command_for() { sed -E 's/[$]SIDE\b|[$][{]SIDE[}]/'"$1/g" <<<"$INPUT_RUN"; }
        cd "$PERFREP_FOLDER"
        options=()
        eval "options=($INPUT_OPTIONS"$'\n)'
        ./perfrep diff --format markdown "${options[@]}" --run "$(command_for base)" "$(command_for head)" |
          tee -a "$GITHUB_STEP_SUMMARY"
