# Comments on each pull request with what it does to the toolchain, the images,
# the AI tools, and the skills, rules and hooks.
#
# Copy this to .github/workflows, and set the variables TREEWISE_REPOSITORY
# (owner/name of your copy of treewise) and TREEWISE_COMMIT.
name: treewise

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: treewise-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      # treewise comes from a pinned commit. Nothing of the pull request is run.
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.TREEWISE_REPOSITORY }}
          ref: ${{ vars.TREEWISE_COMMIT }}
          path: treewise
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: treewise/go.mod
          cache-dependency-path: treewise/go.sum
      - run: go build -C treewise -o "$RUNNER_TEMP/treewise" ./cli/treewise

      # HEAD is the pull request merged into its base, which is HEAD's first parent.
      - uses: actions/checkout@v5
        with:
          path: change
          fetch-depth: 2
          persist-credentials: false
      - name: Compare
        run: |
          status=0
          "$RUNNER_TEMP/treewise" diff -C change HEAD^1 HEAD --format markdown >comment.md || status=$?
          cat comment.md >>"$GITHUB_STEP_SUMMARY"
          exit "$status"

      # A fork's token cannot comment. The summary above has the same text.
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file comment.md --edit-last --create-if-none
