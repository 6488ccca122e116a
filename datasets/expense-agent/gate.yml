suites:
  expenses:
    prompt: prompt.md
    dataset: cases.yml
    model: {provider: openai, name: gpt-5-mini}
    mcp_servers:
      expenses: {command: [python, server.py]}
    watch: [server.py]
    red_lines:
      - no_placeholder
