- id: planish-check
  name: planish check
  description: Fail if a generated surface or golden differs from its source.
  entry: planish check
  language: python
  pass_filenames: false
  # A deleted file is drift too, and pre-commit passes no deleted files.
  always_run: true
