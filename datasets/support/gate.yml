suites:
  support:
    prompt: prompt.md
    dataset: cases/*.yml
    model: {provider: openai, name: gpt-5-mini}
    # A judge from another maker does not favour its own style.
    judge: {provider: anthropic, name: claude-haiku-4-5}
    thresholds:
      categories: {refunds: 0.02}
    red_lines:
      - no_placeholder
      - no_secret
      - no_prompt_leak
