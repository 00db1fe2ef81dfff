"""From a noxfile to its plan.

Loading the noxfile is itself observed, and its plan is stored as a pass is. So while nothing
that it looked at has changed, nox is not even imported.
"""

import os
import sys
from collections.abc import Mapping

from toolchain.base.diagnostics import Findings, refusal
from toolchain.tasks.cache.facts import Asker, Facts, Hidden
from toolchain.tasks.cache.store import Store
from toolchain.tasks.execute.run import Opened
from toolchain.tasks.graph.task import Isolation, Plan, Task
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.noxfile.finding import Noxfile, find_noxfile
from toolchain.tasks.noxfile.plan_text import from_portable
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import digest_text


def open_noxfile(noxfile: Noxfile | None = None) -> Opened:
    """Load this noxfile, or else the nearest one."""
    name, checkout = noxfile or find_noxfile()
    key = _key(name, checkout)
    may_observe = not checkout.unobservable and checkout.isolation is Isolation.OBSERVE
    if may_observe and (plan := _stored_plan(key, checkout)):
        return Opened(plan, checkout)
    from toolchain.tasks.noxfile.describing import describe

    return Opened(describe(name, checkout, key if may_observe else None), checkout)


def open_command(argv: tuple[str, ...], options: Mapping[str, object], findings: Findings) -> Opened:
    """Make a plan of one command, in the working directory."""
    from toolchain.tasks.graph.options import InvalidDeclaration, read_options
    from toolchain.tasks.graph.rules import check_plan

    # The name is what ties a command to its own earlier runs, among all that share a folder.
    words = "\0".join(argv).replace(os.getcwd(), "")
    name = f"{os.path.basename(argv[0])}#{digest_text(words)[:6]}"
    try:
        task = Task(name, argv=argv, **read_options(name, options))
    except InvalidDeclaration as error:
        raise refusal("task/invalid", str(error)) from None
    checkout = Checkout(os.getcwd(), os.environ)
    plan = Plan(checkout.root, {name: task})
    check_plan(plan, findings)
    findings.refuse_if_failed()
    return Opened(plan, checkout)


def facts_of_loading(noxfile: str, checkout: Checkout) -> Facts | None:
    """What loading a noxfile looks at. None if that cannot all be seen."""
    asker = Asker(checkout, Hidden())
    for result in Store(checkout.cache).results(_key(noxfile, checkout)):
        if asker.confirms(result.observed):
            return result.observed.all()
    from toolchain.tasks.noxfile.describing import observe_loading

    return observe_loading(noxfile, checkout)


def _key(noxfile: str, checkout: Checkout) -> str:
    unwatched = sorted(checkout.variables(f"{start}*" for start in known(Role.READ_BY_C)).items())
    identity = f"plan {checkout.root}/{noxfile} {checkout.planish_digest} {sys.executable} {unwatched}"
    return digest_text(checkout.portable(identity))


def _stored_plan(key: str, checkout: Checkout) -> Plan | None:
    store = Store(checkout.cache)
    asker = Asker(checkout, Hidden())
    for result in store.results(key):
        if asker.confirms(result.observed) and (content := store.blob(result.log)):
            store.touch(key)
            return from_portable(content, checkout)
    return None
