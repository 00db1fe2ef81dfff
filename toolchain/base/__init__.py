"""What every other package stands on: diagnostics, paths, files, locks and git."""
