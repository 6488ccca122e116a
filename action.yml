name: Prompt quality gate
description: Tell whether a change to a prompt made it worse, and which line did it.
branding:
  icon: check-circle
  color: green

inputs:
  config:
    description: The path of gate.yml from the repository's root.
    default: gate.yml
  github-token:
    description: Needs contents read, checks write and pull-requests write.
    default: ${{ github.token }}
  check-name:
    description: The name of the check run. The default is "Prompt gate".
  mode:
    description: quick, standard or full. The default is quick, and full for a release branch.
  all:
    description: Run unchanged suites too.
    default: "false"
  base:
    description: The branch, tag or commit to compare with, outside pull requests and merge queues.
  concurrency:
    description: The most model calls in flight. By default the provider's limit is found.
  report-dir:
    description: The folder for the report files, from the repository's root.
    default: gate-report
  list-suites:
    description: Only set the output `suites`, to build a matrix from it.
    default: "false"
  suites:
    description: The suites of one matrix job, separated by commas. It posts no comment or check.
  merge:
    description: The folder with the matrix jobs' reports, to post as one comment and check.

outputs:
  verdict:
    description: pass, conditional, fail or inconclusive.
  reason:
    description: The verdict's reason, in one sentence.
  signed-off:
    description: true where a sign-off lets the change through.
  fingerprint:
    description: Names the content that was evaluated.
  scores:
    description: JSON with the baseline, the candidate and the change of each suite and category.
  report-dir:
    description: The folder that holds the four report files.
  json-report:
    description: The path of the JSON result.
  markdown-report:
    description: The path of the Markdown report.
  html-report:
    description: The path of the HTML report.
  junit-report:
    description: The path of the JUnit XML report.
  suites:
    description: With `list-suites`, a JSON list of the suites that need model calls.

runs:
  using: docker
  image: Dockerfile
