"""All that Planish knows about particular tools and systems.

The rest of the engine knows roles, such as "a variable that enters the key", and asks `known` for
the names that have one. The functions after the table read the few file formats that matter.
"""

import os
import re
import sys
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from toolchain.base import paths


class Role(Enum):
    KEYED = auto()
    """A variable that every task gets, and that enters its key. A final `*` matches any ending."""
    HOME = auto()
    """A keyed variable that also names a folder of installed tools."""
    SEARCH_PATH = auto()
    """A keyed variable that also lists folders to import from."""
    USER = auto()
    """A variable that every task gets outside its key."""
    REGISTRY = auto()
    """The same, for a variable whose value may hold a password."""
    PUBLIC = auto()
    """A variable whose value is never masked. This does not hand it to tasks."""
    SETTING = auto()
    """`NAME=VALUE`, which every task gets unless it declares that variable."""
    PRINTING = auto()
    """The same, for one that only makes output come as on a terminal. Plain nox sessions get it too."""
    FRESH = auto()
    """`NAME=FOLDER`: the variable leads to that folder within the task's empty temporary one."""
    READ_BY_C = auto()
    """The start of the name of a variable that is read without going through `os.environ`."""
    SYSTEM = auto()
    """A folder that holds installed tools on every machine."""
    SYSTEM_VARIABLE = auto()
    """A variable that names such a folder."""
    PERSONAL = auto()
    """The start of a path, under the home folder, at which tools keep a user's settings and installs."""
    IMPERSONAL = auto()
    """A folder within one of those that holds anything at all."""
    PROGRAMS = auto()
    """The name of a folder on `PATH` whose parent belongs to the same installation."""
    PACKAGES = auto()
    """The name of a folder of installed packages, wherever it is."""
    MARKER = auto()
    """The name of a file that marks its folder as one of installed packages."""
    LINKS = auto()
    """A glob for the folders, within installed packages, that may link back into the project."""
    WARM = auto()
    """A glob for the end of the path of a tool's incremental state. A task never starts with any."""
    RESIDUE = auto()
    """The same for what a build rewrites, and other tasks may read without declaring it."""
    BUILD_MARKER = auto()
    """The start of a name that marks the folder around it as a build's, whether or not git ignores that."""
    BUILDER = auto()
    """`NAME=FOLDER`: all commands of that program write there, so two of them never start side by side."""
    LANDMARK = auto()
    """A name that counts when a task lists a folder above the repository. No other does."""
    INDEX = auto()
    """The start of a path, under the home folder, at which the answers of a package index are kept."""
    SETTINGS_FILE = auto()
    """The name of a file that a task may read without declaring it."""
    CACHE = auto()
    """The name of a folder that comes and goes with no bearing on a result."""
    BESIDE_MODELS = auto()
    """A glob, within an MPS project, for what MPS writes there and no command of Planish reads."""
    VOLATILE = auto()
    """A folder under the home folder that is never part of a result."""
    VOLATILE_NAME = auto()
    """The start of the name of a file, outside the project, that is never part of a result."""
    KERNEL = auto()
    """A folder whose files are not files."""
    MEMORY = auto()
    """A folder within one of those, whose files are."""
    HARMLESS_SOCKET = auto()
    """A part of the path of a socket whose server decides no result."""
    INSTALLER = auto()
    """The name of a program, less any version, that may reach a package index."""
    INSTALLER_SCRIPT = auto()
    """The same for a script or a module that an interpreter runs, or the title that it gives itself."""
    INTERPRETER = auto()
    """The name of a program, less any version, that runs such scripts."""
    NOT_INSTALLING = auto()
    """A word on an installer's command line that makes it change the index, and not fetch from it."""


class Row(NamedTuple):
    tool: str
    role: Role
    names: str
    """Separated by spaces."""
    reason: str


# fmt: off
TABLE: tuple[Row, ...] = (
    Row("system", Role.USER, "PATH",
        "each look-up on it is observed, so an entry that is not used decides nothing"),
    Row("system", Role.KEYED, "PATHEXT LD_LIBRARY_PATH",
        "they decide which program or library a name stands for"),
    Row("test runners", Role.KEYED, "CI",
        "with it they refuse focused tests, new snapshots and lock files that are out of date"),
    Row("build tools", Role.KEYED, "SOURCE_DATE_EPOCH",
        "it is the time that they write into their outputs"),
    Row("C, C++", Role.KEYED, "CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS",
        "they choose the compiler and its flags"),
    Row("C, C++", Role.KEYED, "CPATH LIBRARY_PATH PKG_CONFIG_PATH",
        "they choose the headers and the libraries"),
    Row("C, C++", Role.KEYED, "ASAN_OPTIONS UBSAN_OPTIONS",
        "they decide whether a sanitizer's finding fails the run"),
    Row("CMake", Role.KEYED, "CMAKE_* CTEST_*",
        "they set the build type, the generator and where packages are found"),
    Row("CMake", Role.BUILD_MARKER, "CMakeCache.txt",
        "a build folder may have any name"),
    Row("system", Role.KEYED, "LANG LANGUAGE LC_* TZ",
        "they change how text is sorted and how times are written"),
    Row("system", Role.USER, "HOME USER LOGNAME",
        "tools fail without them, and the files that they lead to are observed"),
    Row("Windows", Role.USER, "SYSTEMROOT SYSTEMDRIVE COMSPEC USERPROFILE APPDATA LOCALAPPDATA",
        "programs do not start without them"),
    Row("system", Role.REGISTRY, "HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy",
        "they say how to reach a registry, and not what it serves"),
    Row("system", Role.REGISTRY, "SSL_CERT_FILE NODE_EXTRA_CA_CERTS PIP_CERT",
        "they say how to trust a registry, and not what it serves"),
    Row("system", Role.PUBLIC, "LANG LANGUAGE LC_ALL LC_CTYPE TZ TERM COLORTERM USER LOGNAME PATH",
        "they describe the machine, and their values are common in logs"),
    Row("GitHub", Role.PUBLIC, "GITHUB_SHA GITHUB_REF GITHUB_REF_NAME GITHUB_REPOSITORY GITHUB_JOB",
        "they say what was built"),
    Row("system", Role.FRESH, "TMPDIR= TEMP= TMP=",
        "what an earlier run left in the temporary folder must not decide this one"),
    Row("system", Role.READ_BY_C, "LANG LC_ TZ LD_",
        "libc and the dynamic loader read them"),
    Row("system", Role.SYSTEM, "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix /snap",
        "package managers install there"),
    Row("system", Role.SYSTEM, "/run /var/run /var/lib /var/cache",
        "installed programs keep their data there"),
    Row("Windows", Role.SYSTEM_VARIABLE, "SYSTEMROOT PROGRAMFILES PROGRAMFILES(X86) PROGRAMDATA",
        "Windows and its installers put programs and their data there"),
    Row("Wine", Role.SYSTEM, "Z:/usr Z:/opt",
        "its own libraries are there"),
    Row("system", Role.PERSONAL, ". AppData/",
        "POSIX tools use names with a dot, and those of Windows that folder"),
    Row("Windows", Role.IMPERSONAL, "AppData/Local/Temp",
        "it is the temporary folder"),
    Row("PowerShell", Role.VOLATILE, "AppData/Local/Microsoft/Windows/PowerShell",
        "on every start it rewrites its notes on how to start faster"),
    Row(".NET", Role.VOLATILE, "AppData/Local/Microsoft/PowerShell AppData/Local/Microsoft/CLR_v4.0",
        "they hold the same, and logs of use"),
    Row("system", Role.PROGRAMS, "bin sbin shims",
        "a program's libraries lie beside the folder that it is in"),
    Row("Linux", Role.KERNEL, "/proc /sys /dev",
        "they describe the machine, and differ on every look"),
    Row("Linux", Role.MEMORY, "/dev/shm",
        "it holds ordinary files"),
    Row("glibc", Role.HARMLESS_SOCKET, "/nscd/",
        "every look-up of a user or a host first tries this cache of their answers"),
    Row("fontconfig", Role.VOLATILE, ".cache/fontconfig",
        "whatever draws text rewrites it"),

    Row("Planish", Role.CACHE, ".planish",
        "it holds locks and notes about the checkout"),
    Row("MPS", Role.BESIDE_MODELS, "**/{source,test}_gen **/{source,test}_gen.caches **/classes_gen",
        "Make writes them"),
    Row("MPS", Role.BESIDE_MODELS, ".mps/workspace.xml .mps/tasks.xml .mps/shelf",
        "it keeps the state of one person's work there"),
    Row("MPS", Role.BESIDE_MODELS, ".mps/.name .mps/vcs.xml .mps/misc.xml .mps/encodings.xml",
        "it writes these settings of its own on opening a project"),
    Row("git", Role.CACHE, ".git",
        "it changes with every commit, and a task that reads it is seen to"),
    Row("git", Role.SETTINGS_FILE, ".git .gitignore .gitattributes .ignore",
        "linters and search tools look for them in every folder"),
    Row("git", Role.SETTING, "GIT_OPTIONAL_LOCKS=0",
        "otherwise `git status` rewrites the index that it has read"),

    Row("Python", Role.SEARCH_PATH, "PYTHONPATH",
        "it decides what is imported"),
    Row("Python", Role.KEYED, "PYTHONWARNINGS PYTHONOPTIMIZE PYTHONHASHSEED PYTHONDEVMODE PYTHONUTF8",
        "they turn warnings into errors, drop assertions, or change how text and sets behave"),
    Row("pytest", Role.KEYED, "PYTEST_ADDOPTS PYTEST_PLUGINS PYTEST_DISABLE_PLUGIN_AUTOLOAD",
        "they add options and plugins"),
    Row("pip", Role.KEYED, "PIP_CONSTRAINT PIP_PRE PIP_REQUIRE_HASHES PIP_NO_INDEX",
        "they decide which versions it may install"),
    Row("uv", Role.KEYED, "UV_LOCKED UV_FROZEN UV_PYTHON UV_RESOLUTION UV_OFFLINE UV_CONSTRAINT",
        "they decide which Python and which versions it may install"),
    Row("setuptools", Role.RESIDUE, "*.egg-info",
        "every build reads and rewrites it among the sources, and Python finds it there"),
    Row("setuptools", Role.BUILD_MARKER, "bdist.linux- bdist.win",
        "it leaves that in `build`, and packs whatever it finds there into the next wheel"),
    Row("uv", Role.WARM, "~/.cache/uv/sdists-v*/path/* ~/.cache/uv/sdists-v*/editable/*",
        "it keeps the wheels that it built from local folders there, and does not notice an edit"),
    Row("pip, uv", Role.INDEX, ".cache/pip/http .cache/uv/simple-v",
        "for some minutes they answer from there and do not ask the index"),
    Row("uv", Role.WARM,
        "~/AppData/Local/uv/cache/sdists-v*/path/* ~/AppData/Local/uv/cache/sdists-v*/editable/*",
        "they are the same on Windows"),
    Row("pip, uv", Role.INDEX,
        "AppData/Local/pip/cache/http AppData/Local/pip/Cache/http AppData/Local/uv/cache/simple-v",
        "they are the same on Windows"),
    Row("Python", Role.READ_BY_C, "PYTHON",
        "the interpreter reads them before `os.environ` exists"),
    Row("Python", Role.PRINTING, "PYTHONUNBUFFERED=1",
        "otherwise what it prints into a pipe comes late, and after what it prints to standard error"),
    Row("Python", Role.CACHE, "__pycache__",
        "bytecode stands for its source, which is observed"),
    Row("venv", Role.KEYED, "VIRTUAL_ENV",
        "it tells tools which environment to use"),
    Row("venv", Role.MARKER, "pyvenv.cfg",
        "a venv may have any name"),
    Row("conda", Role.HOME, "CONDA_PREFIX",
        "it names the active environment"),
    Row("pyenv", Role.HOME, "PYENV_ROOT",
        "its Pythons are installed there"),
    Row("pyenv", Role.KEYED, "PYENV_VERSION",
        "it chooses the Python"),
    Row("pip, uv", Role.REGISTRY, "PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_DEFAULT_INDEX",
        "a mirror serves the same packages"),
    Row("pip", Role.SETTING, "PIP_DISABLE_PIP_VERSION_CHECK=1",
        "otherwise it asks the network for a newer pip"),
    Row("pip, uv", Role.VOLATILE, ".cache/pip .cache/uv",
        "they hold downloads, and are rewritten on every install"),
    Row("pip, uv", Role.VOLATILE, "AppData/Local/pip/cache AppData/Local/pip/Cache AppData/Local/uv/cache",
        "they are the same on Windows"),
    Row("virtualenv", Role.SETTING, "VIRTUALENV_NO_PERIODIC_UPDATE=1",
        "otherwise it downloads new seed packages in the background"),
    Row("virtualenv", Role.VOLATILE, ".cache/virtualenv .cache/python-discovery .local/share/virtualenv",
        "they hold seed packages and notes on the installed Pythons"),
    Row("virtualenv", Role.VOLATILE, "AppData/Local/pypa/virtualenv AppData/Local/python-discovery",
        "they are the same on Windows"),
    Row("nox", Role.CACHE, ".nox",
        "a task that runs gets a new venv there"),
    Row("nox", Role.VOLATILE, ".cache/nox AppData/Local/nox",
        "it holds downloads"),
    Row("pytest, mypy, ruff", Role.CACHE, ".pytest_cache .mypy_cache .ruff_cache",
        "runs outside Planish leave them, and tasks are given empty ones"),
    Row("mypy, ruff", Role.FRESH, "MYPY_CACHE_DIR=.mypy RUFF_CACHE_DIR=.ruff",
        "a warm cache passes broken code after an edit that keeps a file's size and time"),
    Row("pytest", Role.FRESH, "TOX_ENV_DIR=.pytest",
        "it keeps its cache there; its `cache_dir` option is an error where that plugin is off"),

    Row("Node", Role.PACKAGES, "node_modules",
        "packages are installed there, and found by a search up the parents"),
    Row("npm", Role.LINKS, ".bin @*",
        "a workspace's programs and scoped packages are links in these"),
    Row("Node", Role.KEYED, "NODE_OPTIONS NODE_ENV NODE_PATH",
        "they add flags, and choose between builds"),
    Row("vite, vitest", Role.WARM, "node_modules/.vite node_modules/.vite-temp node_modules/.cache",
        "they and their like keep transformed files and test results there"),
    Row("tsc", Role.WARM, "*.tsbuildinfo node_modules/.tmp",
        "by that record it leaves out the files that it believes it has written"),
    Row("esbuild, tsc", Role.LANDMARK, "package.json tsconfig.json jsconfig.json node_modules .pnp.cjs",
        "they list each folder above the project to find these"),
    Row("other tools", Role.LANDMARK, "pyproject.toml setup.cfg conftest.py Cargo.toml .editorconfig .git",
        "those that search up the parents look for these"),
    Row("npm", Role.SETTING, "npm_config_update_notifier=false",
        "otherwise it asks the network for a newer npm"),
    Row("npm", Role.FRESH, "npm_config_logs_dir=.npm",
        "it lists and prunes its logs on every run"),
    Row("npm", Role.VOLATILE, ".npm/_cacache .npm/_logs",
        "they hold downloads and logs"),
    Row("npm", Role.VOLATILE, "AppData/Local/npm-cache/_cacache AppData/Local/npm-cache/_logs",
        "they are the same on Windows"),

    Row("cargo, rustup", Role.HOME, "CARGO_HOME RUSTUP_HOME",
        "toolchains and crates are installed there"),
    Row("rustup", Role.KEYED, "RUSTUP_TOOLCHAIN",
        "it chooses the compiler"),
    Row("cargo", Role.KEYED, "RUSTFLAGS RUSTDOCFLAGS RUSTC_BOOTSTRAP CARGO_BUILD_TARGET CARGO_PROFILE_*",
        "they are the compiler's flags"),
    Row("cargo", Role.KEYED, "CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_RUSTFLAGS",
        "they are other spellings of RUSTFLAGS"),
    Row("Go", Role.KEYED, "GOFLAGS GOOS GOARCH CGO_ENABLED",
        "they choose the flags and the target"),
    Row("Java", Role.KEYED, "JAVA_TOOL_OPTIONS MAVEN_OPTS MAVEN_ARGS GRADLE_OPTS",
        "they add flags"),
    Row("cargo", Role.BUILD_MARKER, "CACHEDIR.TAG",
        "it tells backup tools that `target` can be made again"),
    Row("cargo", Role.VOLATILE_NAME, ".global-cache .package-cache",
        "they are its locks and its record of what was used when"),
    Row("Java", Role.HOME, "JAVA_HOME",
        "it chooses the JDK"),

    Row("build tools", Role.BUILDER,
        "cargo=target uv=.venv mvn=target mvnw=target gradle=build gradlew=build",
        "they build and test in one folder, and two tasks that raced there would be done again"),
    Row("installers", Role.INSTALLER, "uv uvx pnpm cargo rustup go mamba micromamba pixi",
        "they fetch packages themselves, and run a project's code only in other processes"),
    Row("Python", Role.INSTALLER_SCRIPT, "pip __pip-runner__.py pipenv poetry pdm conda",
        "they fetch packages; pip starts its runner to install what a build needs"),
    Row("Node", Role.INSTALLER_SCRIPT, "npm npm-cli.js npx npx-cli.js corepack corepack.js",
        "they fetch packages, and run a project's code only in other processes"),
    Row("pnpm, yarn", Role.INSTALLER_SCRIPT, "pnpm pnpm.js pnpm.cjs pnpm.mjs yarn yarn.js yarn.cjs",
        "they fetch packages, and run a project's code only in other processes"),
    Row("Python, Node", Role.INTERPRETER, "python pypy node nodejs",
        "what they do depends on the script"),
    Row("installers", Role.NOT_INSTALLING, "publish unpublish deprecate dist-tag yank",
        "a replay would leave the index as it was"),
)

# Elsewhere these names mean nothing, or something else.
if sys.platform == "win32":
    TABLE += (
        Row("Windows", Role.USER, "WINDIR PROGRAMFILES* PROGRAMW6432 COMMONPROGRAM* PROGRAMDATA PSMODULEPATH",
            "programs find installed tools by them, and the files that they lead to are observed"),
        Row("Windows", Role.USER, "USERNAME USERDOMAIN HOMEDRIVE HOMEPATH ALLUSERSPROFILE",
            "tools fail without them"),
        Row("Windows", Role.USER, "COMPUTERNAME NUMBER_OF_PROCESSORS",
            "tools read in them what they ask the kernel on other systems"),
        Row("Windows", Role.KEYED, "OS PROCESSOR_ARCHITECTURE PROCESSOR_ARCHITEW6432",
            "builds choose their target by them"),
        Row("Windows", Role.PUBLIC, "OS PATHEXT USERNAME USERDOMAIN COMPUTERNAME HOMEPATH",
            "they describe the machine, and their values are common in logs"),
        Row("MSVC", Role.KEYED, "INCLUDE LIB LIBPATH CL _CL_ LINK _LINK_ VCINSTALLDIR VSCMD_ARG_TGT_ARCH",
            "a developer prompt chooses the headers, the libraries and the flags by them"),
        Row("Python", Role.KEYED, "PYTHONIOENCODING",
            "it decides the bytes that Python prints"),
        Row("Python", Role.PRINTING, "PYTHONIOENCODING=utf-8",
            "otherwise it fails on a character that the code page lacks, unless it prints to a console"),
    )
# fmt: on


@cache
def known(*roles: Role) -> tuple[str, ...]:
    """The names that have any of these roles."""
    return tuple(name for row in TABLE if row.role in roles for name in row.names.split())


def assignments(role: Role) -> dict[str, str]:
    """The `NAME=VALUE` pairs that have this role."""
    return {name: value for name, _, value in (pair.partition("=") for pair in known(role))}


KEYED_VARIABLES = known(Role.KEYED, Role.HOME, Role.SEARCH_PATH)
CACHES = frozenset(known(Role.CACHE))
PACKAGES = frozenset(known(Role.PACKAGES))
MARKERS = frozenset(known(Role.MARKER))
_BUILDERS = assignments(Role.BUILDER)

GIT = ".git"
BYTECODE = "__pycache__"


def is_marked(folder: str) -> bool:
    """Whether a file in the folder marks it as one of installed packages."""
    return any(os.path.exists(f"{folder}/{marker}") for marker in MARKERS)


def holds_packages(folder: str) -> bool:
    return paths.last_name(folder) in PACKAGES or is_marked(folder)


def marks_a_build(names: list[str]) -> bool:
    """Whether a folder with these names in it was made by a build."""
    starts = known(Role.BUILD_MARKER)
    return any(name.startswith(starts) for name in names)


def build_folders(argv: tuple[str, ...]) -> set[str]:
    """The folders of the build tools that a command names, also within a script for a shell."""
    return {_BUILDERS[word] for word in re.findall(r"[\w-]+", " ".join(argv)) if word in _BUILDERS}


def state_root(path: str, *roles: Role) -> str | None:
    """The file or folder of a tool's state that a path is or lies in, if there is one."""
    match = _state_pattern(roles).search(path)
    return path[: match.end()] if match else None


@cache
def _state_pattern(roles: tuple[Role, ...]) -> re.Pattern[str]:
    endings = (re.escape(glob.removeprefix("~/")).replace(r"\*", "[^/]*") for glob in known(*roles))
    return re.compile(f"(?:^|/)(?:{'|'.join(endings)})(?=/|$)")


def records_a_copy(file: str) -> bool:
    """Whether it is uv's record of a local folder that it installed as a copy. uv does not notice an edit."""
    if not file.endswith(".dist-info/uv_cache.json"):
        return False
    try:
        with open(f"{paths.parent(file)}/direct_url.json", "rb") as stream:
            return re.search(rb'"dir_info": ?{("editable": ?false)?}', stream.read()) is not None
    except OSError:
        return False


def without_place(name: str, content: bytes, repository: str) -> bytes:
    """An installed file as it would be in any checkout. pip writes the venv's path into its scripts."""
    if name.endswith("/RECORD"):
        # It lists the digests of those scripts.
        content = re.sub(rb"(?m)^(\.\./[^,]*),.*$", rb"\1", content)
    # Where the venv's path is long or has a space, pip starts a script through sh instead.
    content = re.sub(rb"""\A#!/bin/sh\n'''exec' ["']?(.*?)["']? "\$0" "\$@"\n' '''""", rb"#!\1", content)
    return content.replace(os.fsencode(repository), b"\0")


def is_bytecode(path: str) -> bool:
    """Whether it is Python's folder of bytecode, a `.pyc` in one, or the draft of a `.pyc`."""
    folder, _, name = path.rpartition("/")
    return name == BYTECODE or (folder.endswith(f"/{BYTECODE}") and ".pyc" in name)


def source_of(bytecode: str) -> str:
    folder, _, name = bytecode.rpartition(f"/{BYTECODE}/")
    return f"{folder}/{name.partition('.')[0]}.py"


def bytecode_beside(sources: list[str]) -> list[str]:
    """The `.pyc` files in the folders of the Python files among `sources`."""
    modules = [path for path in sources if path.endswith(".py")]
    modules += [paths.real(path) for path in modules if os.path.islink(path)]
    folders = filter(os.path.isdir, {f"{paths.parent(path)}/{BYTECODE}" for path in modules})
    return [f"{folder}/{name}" for folder in folders for name in os.listdir(folder) if name.endswith(".pyc")]


class GitFolders(NamedTuple):
    entry: str
    """The `.git` at the top of the checkout: a folder in a clone, and a file in a worktree."""
    own: str
    shared: str
    """The one that all worktrees share."""

    @property
    def excludes(self) -> str:
        return f"{self.shared}/info/exclude"

    @property
    def route_to_excludes(self) -> set[str]:
        """All that a linter touches to learn what git ignores, in a clone or in a worktree."""
        return {*self, f"{self.own}/commondir", f"{self.shared}/worktrees", self.excludes}


def git_folders(repository: str) -> GitFolders:
    entry = f"{repository}/{GIT}"
    own = _pointed_to(entry) or entry
    return GitFolders(entry, own, _pointed_to(f"{own}/commondir") or own)


def _pointed_to(file: str) -> str | None:
    try:
        with open(file, "rb") as stream:
            target = os.fsdecode(stream.readline().removeprefix(b"gitdir: ").strip())
        return paths.real(os.path.join(paths.parent(file), target))
    except (OSError, ValueError):
        return None
