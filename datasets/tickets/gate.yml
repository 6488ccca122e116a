suites:
  tickets:
    prompt: prompt.yml
    dataset: cases.csv
    model:
      provider: local
      name: HuggingFaceTB/SmolLM2-135M-Instruct
      params: {temperature: 0.2, max_tokens: 8}
