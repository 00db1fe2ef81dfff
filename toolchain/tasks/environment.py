"""Which variables a task gets, and what we know about particular tools."""

import os
from collections.abc import Iterable, Mapping

PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
SHIPPED = ("models/languages", "schemas")
SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/nix",
    "/snap",
    "/run",
    "/var/run",
    "/var/lib",
    "/var/cache",
)

# Every task gets these, and they enter its key.
KEYED = (
    "PATH",
    "PATHEXT",
    "LANG",
    "LANGUAGE",
    "LC_*",
    "TZ",
    "PYTHONPATH",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "JAVA_HOME",
)
# Every task gets these too, outside its key: who and where the user is, and how to reach a registry.
USER = (
    "HOME",
    "USER",
    "LOGNAME",
    "SYSTEMROOT",
    "SYSTEMDRIVE",
    "COMSPEC",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
)
NETWORK = (
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "UV_DEFAULT_INDEX",
)

# A warm cache can pass broken code, so each of these starts empty in the task's own temporary folder.
FRESH_CACHES = {
    "MYPY_CACHE_DIR": "mypy",
    "RUFF_CACHE_DIR": "ruff",
    # pytest keeps its cache here. Its `cache_dir` option would be an error where that plugin is off.
    "TOX_ENV_DIR": "pytest",
    "npm_config_logs_dir": "npm",
}
QUIET = {
    "GIT_OPTIONAL_LOCKS": "0",
    "npm_config_update_notifier": "false",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
}
# Under the home folder: download caches and bookkeeping, which tools rewrite on every run.
VOLATILE = (
    ".cache/nox",
    ".cache/pip",
    ".cache/uv",
    ".cache/virtualenv",
    ".cache/fontconfig",
    ".cache/python-discovery",
    ".local/share/virtualenv",
    ".npm/_cacache",
    ".npm/_logs",
)
VOLATILE_NAMES = (".global-cache", ".package-cache")


def chosen(names: Iterable[str], environ: Mapping[str, str]) -> dict[str, str]:
    """The variables that are set among `names`, where a final `*` matches any ending."""
    found: dict[str, str] = {}
    for name in names:
        if name.endswith("*"):
            found |= {key: value for key, value in environ.items() if key.startswith(name[:-1])}
        elif (value := environ.get(name.upper() if os.name == "nt" else name)) is not None:
            found[name] = value
    return found


def task_environment(names: Iterable[str], environ: Mapping[str, str], temporary: str) -> dict[str, str]:
    env = QUIET | chosen((*KEYED, *USER, *NETWORK, *names), environ)
    env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary)
    env |= {name: os.path.join(temporary, f".{folder}") for name, folder in FRESH_CACHES.items()}
    return env


def masked(log: bytes, passenv: Iterable[str], environ: Mapping[str, str]) -> bytes:
    """The log without the values of `passenv`, or of a registry's address that holds a password."""
    secrets = {value for value in chosen(NETWORK, environ).values() if "@" in value}
    secrets.update(
        part for value in chosen(passenv, environ).values() for part in (value, *value.splitlines())
    )
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret.strip()) > 2:
            log = log.replace(os.fsencode(secret), b"***")
    return log
