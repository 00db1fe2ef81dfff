"""The commands that take files, and need no project."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.base.diagnostics import Findings, counted
from toolchain.cli.command import PATH, Outcome, command
from toolchain.cli.lines import Artifact

if TYPE_CHECKING:
    from toolchain.a2ui.lower import Screen


@command(gates=True)
@click.argument("path", metavar="SURFACE_OR_MESSAGES", type=PATH)
@click.option("--data", type=PATH, metavar="FILE", help="Also check this data against the surface.")
@click.option(
    "--exports", type=PATH, metavar="WIT_OR_WASM", help="Also check each call against these exports."
)
@click.option("--world", metavar="W", help="The one world of the WIT package that counts.")
@click.option("--feature", "features", metavar="F", multiple=True, help="Switch on an unstable WIT feature.")
@click.option("--client", is_flag=True, help="The file holds A2UI messages: play them in the real client.")
@click.option("--catalog", type=PATH, metavar="FILE", help="For --client: the host's own catalog.")
def validate(
    findings: Findings,
    path: Path,
    data: Path | None,
    exports: Path | None,
    world: str | None,
    features: tuple[str, ...],
    client: bool,
    catalog: Path | None,
) -> Outcome:
    """Check a surface and show its calls, or check A2UI messages."""
    _require_wit(exports, world, features)
    if client:
        if data or exports:
            raise click.UsageError("`--client` takes messages; `--data` and `--exports` go with a surface")
        return _validate_messages(findings, path, catalog)
    if catalog:
        raise click.UsageError("`--catalog` needs `--client`")

    from toolchain.surface.calls import call_json, call_text
    from toolchain.surface.validation import validate

    surface = validate(path, findings, data=data, exports=exports, world=world, features=features)
    lines = [line for intent in surface.intents.values() for line in call_text(intent).split("\n")]
    if not findings.failed:
        lines.append(f"the surface {surface.id} is valid" + (", and so is its data" if data else ""))
    return Outcome({"id": surface.id, "calls": list(map(call_json, surface.intents.values()))}, lines)


@command()
@click.argument("surface", type=PATH)
@click.argument("data", type=PATH)
@click.option("--catalog-id", metavar="ID", help="The id under which the host registers the basic catalog.")
@click.option(
    "--plain-text/--markdown", default=None, help="Whether the host shows text as it is, or renders Markdown."
)
@click.option("--since", type=PATH, metavar="OLD", help="Print only the updates to a screen of this data.")
@click.option(
    "--sent", type=PATH, metavar="ACTION", multiple=True, help="Also clear the form that sent this."
)
def lower(
    findings: Findings,
    surface: Path,
    data: Path,
    catalog_id: str | None,
    plain_text: bool | None,
    since: Path | None,
    sent: tuple[Path, ...],
) -> Outcome:
    """Print the A2UI messages for a surface and its data."""
    from toolchain.a2ui.lower import Lowering, Screen
    from toolchain.formats import jsontext
    from toolchain.project.settings import nearest_project
    from toolchain.surface.reader import load_surface

    if sent and not since:
        raise click.UsageError("`--sent` clears a form on a screen that is drawn, so it needs `--since`")
    project = nearest_project()
    settings = project.lowering if project else Lowering()
    plain = settings.plain if plain_text is None else plain_text
    lowering = Lowering(catalog_id or settings.catalog_id, plain)
    screen = Screen(load_surface(surface).surface, lowering)
    if since:
        return _updates(screen, since, data, sent)
    document = jsontext.read(data)
    messages = screen.messages(document.value, document.locate)
    return Outcome({"messages": messages}, lambda: Artifact(jsontext.dumps(messages)))


@command()
@click.argument("surface", type=PATH)
@click.argument("action", type=PATH)
@click.option("--data", type=PATH, metavar="FILE", help="Also check that this data offers the action.")
def act(findings: Findings, surface: Path, action: Path, data: Path | None) -> Outcome:
    """Check an A2UI action, and print the call that it stands for."""
    from toolchain.a2ui.actions import act
    from toolchain.formats import jsontext
    from toolchain.surface.data import read_data
    from toolchain.surface.reader import load_surface

    source = load_surface(surface)
    document = jsontext.read(action)
    shown = None
    if data:
        given = jsontext.read(data)
        shown = read_data(source.surface, given.value, given.locate)
    keys = vars(act(source.surface, document.value, document.locate, data=shown))
    return Outcome(keys, lambda: jsontext.dumps(keys))


@command()
@click.argument("path", type=PATH)
@click.option("--world", metavar="W", help="The one world of a WIT package to print.")
@click.option("--feature", "features", metavar="F", multiple=True, help="Switch on an unstable WIT feature.")
@click.option("--model", "models", metavar="NAME", multiple=True, help="Only this model; `*` is any text.")
@click.option("--concept", "concepts", metavar="NAME", multiple=True, help="Only the nodes of this concept.")
@click.option("--dangling", is_flag=True, help="List the references that lead nowhere.")
@click.option("--more-models", type=PATH, metavar="DIR", multiple=True, help="Read these models too.")
@click.option(
    "--path-variable", "variables", metavar="NAME=DIR", multiple=True, help="The folder of a path variable."
)
def inspect(
    findings: Findings,
    path: Path,
    world: str | None,
    features: tuple[str, ...],
    models: tuple[str, ...],
    concepts: tuple[str, ...],
    dangling: bool,
    more_models: tuple[Path, ...],
    variables: tuple[str, ...],
) -> Outcome:
    """Print MPS models, a WIT package or a component as JSON."""
    from toolchain.formats import jsontext
    from toolchain.wit import sources
    from toolchain.wit.exports import functions_json

    _require_wit(path, world, features)
    is_about_models = models or concepts or dangling or more_models or variables
    if is_about_models and (world or features):
        raise click.UsageError("`--world` and `--feature` are for WIT, and the other options for MPS models")
    if not is_about_models and (world or features or sources.holds_exports(path)):
        found = sources.load_world(path, world, features)
        keys = {"exports": functions_json(found.exports), "imports": functions_json(found.imports)}
    else:
        from toolchain.mps.listing import list_models, load_checkout

        repository = load_checkout(path, findings, more_models, dict(map(_path_variable, variables)))
        keys = list_models(repository, findings, models, concepts, only_dangling=dangling)
    return Outcome(keys, lambda: jsontext.dumps(keys))


@command()
@click.argument("subject", metavar="surface|settings|bundle|manifest|scenario|SURFACE")
@click.option("--wit", is_flag=True, help="Print the surface's data as WIT, with a `render` that returns it.")
@click.option("--tools", is_flag=True, help="Print the surface's intents as MCP tools.")
def schema(findings: Findings, subject: str, wit: bool, tools: bool) -> Outcome:
    """Print the JSON Schema of a format, or of one surface's data."""
    from toolchain.a2ui.tools import list_tools
    from toolchain.base import files
    from toolchain.formats import jsontext
    from toolchain.surface.reader import load_surface
    from toolchain.surface.schema import data_schema
    from toolchain.surface.wit import data_wit

    if wit and tools:
        raise click.UsageError("give only one of `--wit` and `--tools`")
    if subject in ("surface", "settings", "bundle", "manifest", "scenario"):
        if wit or tools:
            option = "--wit" if wit else "--tools"
            raise click.UsageError(f"`{option}` needs a surface's file, and `{subject}` names a format")
        found = jsontext.read(files.shipped(f"schemas/{subject}.schema.json")).value
    elif wit:
        text = data_wit(load_surface(Path(subject)).surface)
        return Outcome({"wit": text}, text.splitlines())
    elif tools:
        keys = list_tools(load_surface(Path(subject)).surface)
        return Outcome(keys, lambda: jsontext.dumps(keys))
    else:
        found = data_schema(load_surface(Path(subject)).surface)
    return Outcome({"schema": found}, lambda: jsontext.dumps(found))


def _updates(screen: "Screen", old: Path, new: Path, sent: tuple[Path, ...]) -> Outcome:
    from toolchain.a2ui.updates import between, sent_form
    from toolchain.formats import jsontext
    from toolchain.surface.data import read_data

    before, after = (
        read_data(screen.surface, each.value, each.locate) for each in map(jsontext.read, (old, new))
    )
    forms = [sent_form(screen.surface, each.value, each.locate) for each in map(jsontext.read, sent)]
    found = between(screen, before, after, forms)
    keys = {"messages": found.messages, "moves": [move._asdict() for move in found.moves]}
    return Outcome(keys, lambda: Artifact(b"[%s]\n" % b",\n".join(map(jsontext.compact, found.messages))))


def _path_variable(written: str) -> tuple[str, Path]:
    name, _, folder = written.partition("=")
    if not name or not folder:
        raise click.UsageError(f"`--path-variable` is written `NAME=DIR`, not `{written}`")
    return name, Path(folder)


def _require_wit(path: Path | None, world: str | None, features: tuple[str, ...]) -> None:
    """Refuse `--world` and `--feature` unless the path may be WIT text."""
    if world or features:
        from toolchain.wit.sources import is_component

        if path is None or is_component(path):
            raise click.UsageError("`--world` and `--feature` choose within WIT text, and none was given")


def _validate_messages(findings: Findings, path: Path, catalog: Path | None) -> Outcome:
    from toolchain.a2ui import client
    from toolchain.a2ui.client.catalog import load_catalog
    from toolchain.a2ui.client.player import find

    custom = load_catalog(catalog, find) if catalog else None
    (played,) = client.play([client.load_messages(path)], Path(), catalog=custom)
    findings.extend(played.diagnostics)
    drawn = counted(len(played.texts), "text")
    sent = counted(len(played.actions), "action")
    text = f"the real client drew {drawn} and sent {sent}"
    return Outcome({"actions": played.actions}, "" if findings.failed else text)
