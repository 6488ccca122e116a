suites:
  handbook:
    target: {python: app.py:answer}
    watch: [app.py, handbook]
    dataset: cases.yml
    judge: {provider: anthropic, name: claude-haiku-4-5}
    checks:
      - supported_claims
