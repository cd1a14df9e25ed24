repos:
  - repo: https://github.com/garboard/garboard
    rev: main
    hooks:
      # Or garboard-lint, which ignores the rendered tree, or garboard-compile, which rewrites it.
      - id: garboard-check
