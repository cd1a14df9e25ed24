# Each hook looks at the whole fleet or repository, and always runs: a deleted file, or one of
# any type that a chart reads, can change the result.
- id: garboard-lint
  name: garboard lint
  description: Check the fleet without writing anything.
  entry: setup/hook.sh lint
  language: script
  pass_filenames: false
  always_run: true

- id: garboard-check
  name: garboard compile --check
  description: Check the fleet, and fail if the rendered tree or the lock is out of date.
  entry: setup/hook.sh compile --check
  language: script
  pass_filenames: false
  always_run: true

- id: garboard-compile
  name: garboard compile
  description: Check the fleet, and bring the rendered tree and the lock up to date.
  entry: setup/hook.sh compile
  language: script
  pass_filenames: false
  always_run: true

- id: garboard-lint-paths
  name: garboard lint PATH
  description: Check hand-written Argo CD files, with no fleet.
  entry: setup/hook.sh lint
  args: [.]
  language: script
  pass_filenames: false
  always_run: true
