"""A plan as text, Mermaid or JSON. Corpora are marked, because another project owns them."""

from collections.abc import Iterator, Sequence

from toolchain.tasks.graph.task import Task


def graph_json(tasks: Sequence[Task]) -> list[dict[str, object]]:
    keys = ("name", "kind", "requires", "inputs", "corpora", "outputs", "committed", "cache", "tags")
    return [{key: getattr(task, key) for key in keys} for task in tasks]


def graph_text(tasks: Sequence[Task]) -> Iterator[str]:
    for task in tasks:
        yield task.name + ("" if task.cache else " (never cached)")
        rows = {
            "requires": task.requires,
            "input": task.inputs,
            "corpus": task.corpora,
            "output": task.outputs,
        }
        notes = {"corpus": " (external)", "output": " (committed)" if task.committed else ""}
        for label, texts in rows.items():
            yield from (f"  {label:9}{text}{notes.get(label, '')}" for text in texts)


def graph_mermaid(tasks: Sequence[Task]) -> Iterator[str]:
    def quoted(text: str) -> str:
        return '"' + "".join(c if c.isalnum() or c in " ./-_*(),=':" else f"#{ord(c)};" for c in text) + '"'

    ids = {task.name: f"t{number}" for number, task in enumerate(tasks)}
    texts = dict.fromkeys(text for task in tasks for text in task.corpora if text[0] != "!")
    corpora = {text: f"c{number}" for number, text in enumerate(texts)}
    yield "flowchart LR"
    yield from (f"  {id}[{quoted(name)}]" for name, id in ids.items())
    yield from (f"  {id}[({quoted(f'corpus: {text}')})]" for text, id in corpora.items())
    for task in tasks:
        yield from (f"  {ids[name]} --> {ids[task.name]}" for name in task.requires)
        yield from (f"  {corpora[text]} -.-> {ids[task.name]}" for text in task.corpora if text in corpora)
