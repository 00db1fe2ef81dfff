- id: planish-check
  name: planish check
  description: Fail if a generated surface or golden differs from its source.
  # For a project in a subfolder, add `args: [-C, FOLDER]` where the hook is used.
  entry: planish check
  language: python
  pass_filenames: false
  # A deleted file is drift too, and pre-commit passes no deleted files.
  always_run: true
