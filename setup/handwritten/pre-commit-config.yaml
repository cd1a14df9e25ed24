repos:
  - repo: https://github.com/garboard/garboard
    rev: REPLACE_WITH_COMMIT
    hooks:
      - id: garboard-lint-paths
        # Without --since, the errors that are already committed fail it too.
        args: [., --since, HEAD]
