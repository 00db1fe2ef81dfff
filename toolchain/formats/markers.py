"""Git's conflict markers: find them, and take one side of them."""

import re

_MARKER = re.compile(rb"^(?:<{7,}|>{7,})(?: |\r?$)", re.MULTILINE)
_HUNK = re.compile(
    rb"^<{7,}[^\n]*\n(?P<ours>.*?)(?:^\|{7,}[^\n]*\n.*?)?^={7,}\n(?P<theirs>.*?)^>{7,}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


def are_in(content: bytes | None) -> bool:
    return bool(content and _MARKER.search(content))


def sides(content: bytes) -> tuple[bytes, bytes]:
    """Give the text with our side of every conflict, and with theirs. Its lines must end in LF."""
    return _HUNK.sub(rb"\g<ours>", content), _HUNK.sub(rb"\g<theirs>", content)
