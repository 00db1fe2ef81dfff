"""What the names in Windows's system calls stand for."""

import pytest

from toolchain.tasks.observe.windows.names import Kind, parse

pytestmark = pytest.mark.windows


@pytest.mark.parametrize(
    ("name", "kind", "path"),
    [
        ("\\??\\c:\\Dir\\", Kind.FILE, "C:/Dir"),
        ("\\??\\C:\\", Kind.FILE, "C:/"),
        (r"\DosDevices\C:\a.txt::$DATA", Kind.FILE, "C:/a.txt"),
        (r"\??\UNC\server\share\a", Kind.FILE, "//SERVER/SHARE/a"),
        (r"\Device\Mup\server\share", Kind.FILE, "//SERVER/SHARE/"),
        (r"\??\C:\a.txt:Zone.Identifier", Kind.STREAM, "C:/a.txt:Zone.Identifier"),
        (r"\??\pipe\Docker_Engine", Kind.PIPE, "docker_engine"),
        (r"\??\GLOBALROOT\Device\NamedPipe\a\b", Kind.PIPE, "a/b"),
        (r"\??\UNC\server\pipe\a", Kind.PIPE, "//server/pipe/a"),
        (r"\??\NUL", Kind.NOTHING, ""),
        (r"\Device\ConDrv\Server", Kind.NOTHING, ""),
        (r"\??\C:\*.txt", Kind.NOTHING, ""),
        (r"\Device\Other\a.txt", Kind.UNKNOWN, "/Device/Other/a.txt"),
    ],
)
def test_a_name_is_parsed(name, kind, path):
    assert parse(name) == (kind, path)
