"""Finish what git could not merge: merge the sources by their structure, and regenerate the rest."""
