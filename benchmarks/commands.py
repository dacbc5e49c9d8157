"""Every command, through the program, on a small real set and a large one.

Give two workspaces that `run` has made, the small one first, to spare making them. Only copies are changed.
"""

import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import httpx2
import polars as pl
import typer

from benchmarks.harness import Timed, data, program, publish, table, timed
from cli.main import SECTIONS, app
from graphstore.schema.corpus import OCCURS, TWEET
from topictide import Workspace
from topictide.core.slots import slot_id

SETS = ("camps/trolls-police-2016.csv.gz", "large/trolls-2016-2018.csv")
ADDED = 100

# The table shows what stands before the semicolon. Those that change the workspace come last.
COMMANDS = """
status
explore
report
stories
show {story}
show {lineage}
lineages
topics
search {word}
lifecycle {word}
events
authors
authors {author}
authors --automated
crosstab; lang
crosstab --words; lang
camps
claims
rivals
trending
spread {word}
breakpoints
breakpoints {word}
entity
entity {word}
reactions
turnover
regression
bayes; {word}
sequences; {commonest}
hierarchy; {slot}
classify; {word}
coverage; --thesaurus {thesaurus}
export tweets; -o {out}/tweets.csv
export assignments; -o {out}/assignments.csv
export interactions; -o {out}/interactions.csv
export graph; -o {out}/graph.graphml
methods
check
copy; {out}/copy --embedded
label; {story} Named
ingest; {out}/0.csv
analyze
run; {out}/1.csv
erase; --tweet {tweet} --yes
rebuild
refine; {lineage} --run parts --method embedding
clusters; --run parts
compare; main parts
init; -w {out}/new
demo; -w {out}/demo
""".strip().splitlines()
LEFT_OUT = ("cypher", "neo4j")
"""They need a server, and the Neo4j benchmarks time them."""


def commands_of(section: typer.Typer) -> set[str]:
    return set(typer.main.get_group(section).commands)


def require_all() -> None:
    listed = {re.split("[ ;]", command)[0] for command in COMMANDS}
    if missing := commands_of(app) - listed - set(LEFT_OUT):
        sys.exit(f"Not timed: {', '.join(sorted(missing))}. Add each to COMMANDS.")


def subjects(folder: Path, out: Path) -> dict[str, object]:
    """Choose what the commands ask about, by one rule for any set, and write two files of tweets to add."""
    with Workspace(folder) as workspace:
        story, sizes = workspace.stories(limit=1).row(0, named=True), workspace.slot_sizes()
        uses = workspace.store.read(OCCURS, columns=["word", "tweets"]).group_by("word").sum()
        last = workspace.store.read(TWEET, slots=[max(workspace.usual_sizes())])
        tweet = workspace.tweets(story["story"], limit=1).row(0, named=True)
        names = {
            "story": story["story"],
            "lineage": story["lineage"],
            "word": story["words"][0],
            "commonest": uses.sort("tweets", "word")["word"][-1],
            "slot": slot_id(max(sizes, key=sizes.__getitem__)),
            "author": workspace.authors(limit=1)["author"].item(),
            "tweet": tweet["key"],
        }
    for number in range(2):
        more = last.sample(ADDED, with_replacement=True, seed=number)
        ids = pl.format(f"added-{number}-{{}}", pl.int_range(ADDED))
        more.select("time", "author", text=pl.col("text") + " " + ids, id=ids).write_csv(
            out / f"{number}.csv"
        )
    return names | {"thesaurus": data("news/stw.ttl.gz"), "out": out}


def first_page(folder: Path) -> None:
    command = [sys.executable, "-m", "cli", "explore", "--no-browser", "--port", "0", "-w", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout or () if (found := re.search(r"http://\S+/", line)))
            httpx2.get(url, trust_env=False, timeout=60).raise_for_status()
        finally:
            server.send_signal(signal.SIGINT)


def take(command: str, folder: Path, names: dict[str, object]) -> Timed:
    name, *options = (part.format(**names) for part in command.replace(";", "").split())
    return timed(lambda: first_page(folder) if name == "explore" else program(name, "-w", folder, *options))


def measure(original: Path) -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(original, Path(scratch) / "workspace")
        names = subjects(folder, Path(scratch))
        for command in COMMANDS:
            if command == "rebuild":
                (folder / "stopwords.txt").write_text(f"{names['commonest']}\n", encoding="utf-8")
            shown = command.partition(";")[0].format(**{name: name.upper() for name in names})
            taken = take(command, folder, names)
            print(f"{shown}: {taken.wall:.2f} s, {taken.cpu:.2f} s of CPU", file=sys.stderr)
            yield shown, taken.wall
            if command == "rebuild":
                names = subjects(folder, Path(scratch))


def described(folder: Path) -> str:
    with Workspace(folder) as workspace:
        sizes = workspace.slot_sizes()
    return f"{sum(sizes.values()):,} real tweets in {len(sizes):,} slots"


def main() -> None:
    require_all()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(given) for given in sys.argv[1:]]
        for name in SETS[len(folders) :]:
            folders.append(Path(scratch, name))
            program("run", data(name), "-w", folders[-1])
        sizes = [described(folder) for folder in folders]
        small, large = (dict(measure(folder)) for folder in folders)
    rows = [
        {
            "Group": title,
            "Seconds, small/large": ", ".join(
                f"`{name}` {small[name]:.1f}/{large[name]:.1f}"
                for name in small
                if name.split()[0] in commands_of(section)
            ),
        }
        for title, section in SECTIONS.items()
    ]
    publish(
        "commands",
        "Every command",
        f"One run each by the wall clock, with start-up, on the embedded store. Small is {sizes[0]}, and large is "
        f"{sizes[1]}. WORD is the main story's first word. `explore` lasts until its first page. "
        f"`ingest` and `run` add {ADDED} tweets, and `rebuild` applies a new stop word. "
        f"`{'` and `'.join(LEFT_OUT)}` need a server and are left out.",
        table(rows),
    )


if __name__ == "__main__":
    main()
