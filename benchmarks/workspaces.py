"""Workspaces of several shapes for the task runners, described once for all of them.

Every task runs the one script `sum.sh`, which writes the checksum of its sources and of what
the tasks that it requires wrote. A source is 1 KiB. The same seed gives the same workspace.
"""

import itertools
import posixpath
import random
from collections.abc import Callable
from dataclasses import dataclass

SCRIPT = "sum.sh"
SCRIPT_TEXT = 'out=$1; shift; mkdir -p out && cat $@ | cksum > "$out"\n'


@dataclass(frozen=True)
class Tree:
    """A folder of sources. `fan` gives the number of entries at each level, and the last are files."""

    folder: str
    fan: tuple[int, ...]

    def paths(self) -> list[str]:
        places = itertools.product(*map(range, self.fan))
        return ["/".join([self.folder, *(f"n{number}" for number in place)]) for place in places]

    @property
    def pattern(self) -> str:
        return self.folder + "/*" * len(self.fan)


@dataclass(frozen=True, eq=False)
class Step:
    """One task of one package."""

    package: str
    name: str
    sources: tuple[Tree, ...] = ()
    requires: tuple["Step", ...] = ()

    @property
    def folder(self) -> str:
        return f"packages/{self.package}"

    @property
    def title(self) -> str:
        return f"{self.package}-{self.name}"

    @property
    def output(self) -> str:
        return f"{self.folder}/out/{self.name}"

    @property
    def argv(self) -> list[str]:
        """To be run in the package's folder."""
        read = [*(tree.pattern for tree in self.sources), *(step.output for step in self.requires)]
        return ["sh", *(posixpath.relpath(path, self.folder) for path in (SCRIPT, self.output, *read))]


@dataclass(frozen=True)
class Workspace:
    steps: list[Step]
    edited: str
    """The source that the rows with an edit change. A few tasks depend on it."""

    def affected(self) -> list[Step]:
        """The tasks that the edit makes run again, in order."""
        found: list[Step] = []
        for step in self.steps:
            reads_it = any(self.edited.startswith(f"{tree.folder}/") for tree in step.sources)
            if reads_it or any(required in found for required in step.requires):
                found.append(step)
        return found

    def contents(self, seed: int = 1) -> dict[str, str]:
        rng = random.Random(seed)
        trees = dict.fromkeys(tree for step in self.steps for tree in step.sources)
        sources = {path: rng.randbytes(512).hex() for tree in trees for path in tree.paths()}
        return {**sources, SCRIPT: SCRIPT_TEXT}


def chains(packages: int = 200, length: int = 3, sources: int = 100) -> Workspace:
    """Many short chains. The first task of each reads its package's sources and a shared corpus."""
    corpus = Tree("corpus", (20,))
    steps = []
    for package in (f"p{number}" for number in range(packages)):
        steps.append(Step(package, "s0", (Tree(f"packages/{package}/src", (sources,)), corpus)))
        for number in range(1, length):
            steps.append(Step(package, f"s{number}", requires=(steps[-1],)))
    return Workspace(steps, steps[0].sources[0].paths()[0])


def layers(depth: int = 20, width: int = 15, fan_in: int = 3, seed: int = 1) -> Workspace:
    """A deep graph. A package's build requires some builds of the layer below, and its test requires it."""
    rng = random.Random(seed)
    builds: list[list[Step]] = []
    tests = []
    for level in range(depth):
        layer = []
        for package in (f"l{level}p{number}" for number in range(width)):
            sources = Tree(f"packages/{package}/src", (rng.randint(5, 30),))
            cases = Tree(f"packages/{package}/tests", (rng.randint(1, 8),))
            below = tuple(rng.sample(builds[-1], fan_in)) if builds else ()
            layer.append(Step(package, "build", (sources,), below))
            tests.append(Step(package, "test", (cases,), (layer[-1],)))
        builds.append(layer)
    near_the_top = builds[-1][0].requires[0]
    return Workspace([*itertools.chain(*builds), *tests], near_the_top.sources[0].paths()[0])


def trees(packages: int = 6, modules: int = 25, seed: int = 1) -> Workspace:
    """A few big trees of nested folders. Four tasks read each module and its package's headers."""
    rng = random.Random(seed)
    steps = []
    for package in (f"p{number}" for number in range(packages)):
        headers = Tree(f"packages/{package}/include", (3, 8))
        for module in (f"m{number}" for number in range(modules)):
            fan = (rng.randint(2, 4), rng.randint(2, 4), rng.randint(4, 10))
            sources = (Tree(f"packages/{package}/src/{module}", fan), headers)
            build = Step(package, f"{module}-build", sources)
            steps.append(build)
            steps.append(Step(package, f"{module}-test", sources, (build,)))
            steps.extend(Step(package, f"{module}-{check}", sources) for check in ("lint", "types"))
    return Workspace(steps, steps[0].sources[0].paths()[0])


def uneven(packages: int = 150, seed: int = 7) -> Workspace:
    """Packages of very different sizes around a few popular ones. Planish was not tuned on this shape."""
    rng = random.Random(seed)
    settings = Tree("settings", (6,))
    builds: list[Step] = []
    steps = []
    for package in (f"p{number}" for number in range(packages)):
        folders = min(int(rng.paretovariate(1.1)), 40)
        sources = Tree(f"packages/{package}/src", (folders, rng.randint(3, 15)))
        schemas = Tree(f"packages/{package}/schemas", (rng.randint(1, 4),))
        used = dict.fromkeys(
            builds[int(len(builds) * rng.random() ** 3)] for _ in builds[: rng.randint(1, 5)]
        )
        generate = Step(package, "generate", (schemas,))
        builds.append(Step(package, "build", (sources, settings), (generate, *used)))
        lint = Step(package, "lint", (sources, settings))
        steps += [generate, builds[-1], lint, Step(package, "pack", requires=(builds[-1],))]
    return Workspace(steps, builds[-1].sources[0].paths()[0])


def hub(leaves: int = 199, seed: int = 11) -> Workspace:
    """Plugins that all need one core, and a last task that needs them all. Planish was not tuned on it."""
    rng = random.Random(seed)
    generate = Step("core", "generate", (Tree("packages/core/schemas", (30,)),))
    core = Step("core", "build", (Tree("packages/core/src", (10, 10, 10)),), (generate,))
    steps = [generate, core]
    builds = []
    for package in (f"p{number}" for number in range(leaves)):
        sources = Tree(f"packages/{package}/src", (rng.randint(1, 3), rng.randint(5, 25)))
        builds.append(Step(package, "build", (sources,), (core,)))
        steps += [builds[-1], Step(package, "lint", (sources,)), Step(package, "test", (), (builds[-1],))]
    steps.append(Step("app", "pack", (Tree("packages/app/src", (5,)),), tuple(builds)))
    return Workspace(steps, builds[-1].sources[0].paths()[0])


def flat(packages: int = 300, seed: int = 13) -> Workspace:
    """Tiny packages whose two tasks need no other. Planish was not tuned on this shape."""
    rng = random.Random(seed)
    steps = []
    for package in (f"p{number}" for number in range(packages)):
        sources = Tree(f"packages/{package}/src", (rng.randint(2, 12),))
        steps += [Step(package, "build", (sources,)), Step(package, "lint", (sources,))]
    return Workspace(steps, steps[0].sources[0].paths()[0])


SHAPES: dict[str, Callable[[], Workspace]] = {
    "small": lambda: chains(packages=10, sources=20),
    "chains": chains,
    "layers": layers,
    "trees": trees,
    "uneven": uneven,
    "hub": hub,
    "flat": flat,
}
