"""The observer sees every system call that names a file, and tells a write from a look."""

import errno
import os
import re
import struct
import subprocess
import sys

import pytest

from tests.driver import needs, save
from tests.tasks.tracing import calling, traced, uses

syscalls = pytest.importorskip("toolchain.tasks.observe.linux.syscalls") if sys.platform == "linux" else None
pytestmark = pytest.mark.observer

LOOK = {"LOOKED"}
CHANGE = {"LOOKED", "CHANGED"}
HERE = "os.open('.', 0)"
EMPTY_PATH = 0x1000
# What AArch64 asks of the kernel's generic table.
WANTED = ("RENAMEAT", "NEW_STAT", "SET_GET_RLIMIT", "SYS_CLONE3", "MEMFD_SECRET")


def raw(name, arguments):
    return f"syscall({getattr(syscalls.BY_NAME[name], syscalls.MACHINE, None)}, {arguments})"


def numbers_in_headers(machine):
    """The calls that the C headers know. AArch64 uses the generic table, which every machine has."""
    header = "asm-generic/unistd.h" if machine == "aarch64" else "asm/unistd.h"
    words = [needs("gcc"), "-E", "-dM", "-include", header, *(f"-D__ARCH_WANT_{name}" for name in WANTED)]
    text = subprocess.run([*words, "-"], input="", capture_output=True, text=True, check=True).stdout
    macros = dict(re.findall(r"#define (__NR\w+) (\w+)", text))
    values = {name.removeprefix("__NR_"): macros.get(value, value) for name, value in macros.items()}
    others = ("syscalls", "arch_specific_syscall")
    return {name: int(value) for name, value in values.items() if name[:4] != "__NR" and name not in others}


@pytest.mark.parametrize("other", [False, True], ids=["this-machine", "aarch64"])
def test_the_table_agrees_with_the_headers(other):
    machine = "aarch64" if other else syscalls.MACHINE
    theirs = numbers_in_headers(machine)
    ours = {name: getattr(call, machine) for name, call in syscalls.BY_NAME.items()}
    newest = max(theirs.values())
    old_enough = {name: number for name, number in ours.items() if name in theirs or (number or 0) <= newest}
    assert old_enough == {name: theirs.get(name) for name in old_enough}
    reviewed = {number for numbers in syscalls.REVIEWED[machine] for number in numbers}
    assert {number for number in theirs.values() if number <= max(reviewed)} <= reviewed
    suspects = [name for name in theirs if re.search("at2?$|xattr|mount|ch(mod|own)|utime|link|open", name)]
    name_no_file = "fstat ustat shmat fgetxattr flistxattr mq_open mq_unlink perf_event_open pidfd_open"
    assert set(suspects) - ours.keys() <= {*name_no_file.split(), "cachestat", "statmount", "listmount"}


def test_the_filter_lets_only_the_harmless_calls_pass():
    steps = list(struct.iter_unpack("HBBI", syscalls.filter_program()))

    def passes(number, arch=syscalls.ARCH):
        at = loaded = 0
        while (step := steps[at])[0] != 0x06:
            operation, if_true, if_false, operand = step
            at += 1
            if operation == 0x20:
                loaded = {0: number, 4: arch}.get(operand, 1)
            else:
                at += if_true if (loaded == operand if operation == 0x15 else loaded >= operand) else if_false
        return step[3] == 0x7FFF0000

    assert set(filter(passes, [*range(1100), 1 << 30])) == syscalls.HARMLESS
    assert not passes(min(syscalls.HARMLESS), arch=0x40000003)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("os.listxattr('f')", LOOK),
        ("os.listxattr('f', follow_symlinks=False)", LOOK),
        (f"libc.fstatat({HERE}, b'f', buffer, {EMPTY_PATH})", LOOK),
        (("statx", f"{HERE}, b'f', {EMPTY_PATH}, 0, buffer"), LOOK),
        (("faccessat2", f"-100, b'f', 0, {EMPTY_PATH}"), LOOK),
        (("name_to_handle_at", f"{HERE}, b'f', buffer, buffer, 0"), LOOK),
        (("fanotify_mark", f"-1, 1, 1, {HERE}, b'f'"), LOOK),
        (("quotactl", "0, b'f', 0, 0"), LOOK),
        (("getxattrat", f"{HERE}, b'f', 0, b'user.x', buffer, 16"), LOOK),
        (("listxattrat", f"{HERE}, b'f', 0, buffer, 16"), LOOK),
        (("file_getattr", f"{HERE}, b'f', buffer, 24, 0"), LOOK),
        (("execveat", f"{HERE}, b'f', 0, 0, 0"), {"READ"}),
        ("os.utime('f')", CHANGE),
        ("os.chown('f', -1, -1)", CHANGE),
        ("os.lchown('f', -1, -1)", CHANGE),
        (f"os.chown('f', -1, -1, dir_fd={HERE})", CHANGE),
        ("os.chmod('f', 0o600)", CHANGE),
        ("os.truncate('f', 1)", CHANGE),
        ("libc.setxattr(b'f', b'user.x', b'', 0, 0)", CHANGE),
        ("libc.lremovexattr(b'f', b'user.x')", CHANGE),
        (("fchmodat2", f"{HERE}, b'f', 0o600, {EMPTY_PATH}"), CHANGE),
        (("setxattrat", f"{HERE}, b'f', 0, b'user.x', buffer, 16"), CHANGE),
        (("removexattrat", f"{HERE}, b'f', 0, b'user.x'"), CHANGE),
        (("file_setattr", f"{HERE}, b'f', buffer, 24, 0"), CHANGE),
        ("os.fstat(os.open('f', 0))", {"READ"}),
        ("os.fchmod(os.open('f', 0), 0o600)", {"READ", "CHANGED"}),
        ("os.utime(os.open('f', 0))", {"READ", "CHANGED"}),
        (f"libc.fchownat(os.open('f', os.O_PATH), b'', -1, -1, {EMPTY_PATH})", CHANGE),
        ("os.open('f', os.O_RDWR)", {"LOOKED", "READ", "CHANGED"}),
        ("os.open('f', os.O_WRONLY | os.O_CREAT)", {"APPENDED", "CHANGED"}),
        ("os.open('f', os.O_WRONLY | os.O_CREAT | os.O_APPEND)", {"APPENDED"}),
        ("os.open('f', os.O_TRUNC)", {"LOOKED", "WROTE"}),
        ("os.unlink('f')", {"LOOKED", "WROTE"}),
        ("os.rename('f', 'g')", {"READ", "WROTE"}),
        ("open('g', 'w'); libc.link(b'g', b'f')", LOOK),
        ("open('g', 'w'); libc.renameat2(-100, b'g', -100, b'f', 1)", LOOK),
    ],
)
def test_what_a_call_does_to_a_file_is_seen(code, expected):
    save("f", "text")
    ended = traced(calling(code if isinstance(code, str) else raw(*code)))
    assert (ended.status, ended.trace.gaps, uses(ended, "f")) == (0, [], expected), ended.log


@pytest.mark.parametrize(
    "command",
    [
        "echo > new; echo >> log; true <> both; touch stamp; mkdir -p x/y; mkfifo pipe; echo > dangling",
        "ln -s old link; ln old hard; cp -a dir copy; mv old renamed",
        "mv dir moved; mkdir $$; echo > $$/f; mv $$ moved/inner",
        "rm -r dir old dangling",
        calling("libc.renameat2(-100, b'old', -100, b'dir', 2)"),
        calling(
            "fd = os.open('.', os.O_TMPFILE | os.O_RDWR)\n"
            "assert libc.linkat(-100, b'/proc/self/fd/%d' % fd, -100, b'new', 0x400) == 0\n"
            f"libc.linkat(fd, b'', -100, b'also', {EMPTY_PATH})"
        ),
    ],
)
def test_exactly_the_paths_that_came_or_went_were_written(command, project):
    save("old", "")
    save("dir/deep/f", "")
    os.symlink("target", "dangling")
    before = {(str(path), path.lstat().st_ino) for path in project.rglob("*")}
    ended = traced(command)
    after = {(str(path), path.lstat().st_ino) for path in project.rglob("*")}
    written = {access.path for access in ended.trace.accesses if "WROTE" in uses(ended, access.path)}
    assert ended.status == 0, ended.log
    assert written & {path for path, _ in before | after} == {path for path, _ in before ^ after} != set()


@pytest.mark.parametrize("name", ["open_tree", "move_mount", "fsopen", "umount2", "mount_setattr"])
def test_a_call_about_mounts_is_a_gap(name):
    ended = traced(calling(raw(name, "-1, 0, 0, 0, 0")))
    assert ended.trace.gaps == ["it changed its view of the file system"]


@pytest.mark.parametrize("number", [438, 470, 400, 999, -1])
def test_an_unknown_call_is_a_gap_unless_the_kernel_lacks_it(number):
    command = calling(f"syscall({number}, -1, 0, 0, 0); print(ctypes.get_errno())")
    plain = subprocess.run(command, capture_output=True, check=True).stdout
    gap = f"it made system call {number}, which the observer cannot follow"
    ended = traced(command)
    assert (ended.log, ended.trace.gaps) == (plain, [] if int(plain) == errno.ENOSYS else [gap])
