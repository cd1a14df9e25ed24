repos:
  - repo: https://github.com/garboard/garboard
    rev: REPLACE_WITH_COMMIT
    hooks:
      # Or garboard-lint, which ignores the rendered tree, or garboard-compile, which rewrites it.
      - id: garboard-check
