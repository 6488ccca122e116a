- id: gate-lint
  name: gate lint
  description: Check the prompt gate's config, cases and prompts, with no model call.
  entry: gate lint
  language: python
  # A prompt may include any file, so every commit is checked.
  always_run: true
  pass_filenames: false
