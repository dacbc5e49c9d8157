"""The public API. Each command is one method: a function of its own module, which takes the workspace first."""

from pathlib import Path

import topictide.figures.results  # noqa: F401  It gives every result its figure.
from topictide.core.signatures import public
from topictide.core.stores import Stores
from topictide.corpus.check import check
from topictide.corpus.copy import copy
from topictide.corpus.create import init
from topictide.corpus.erase import erase
from topictide.corpus.events import add_event, events, import_events, remove_events
from topictide.corpus.ingest import ingest
from topictide.corpus.keys import keys
from topictide.corpus.preview import preview
from topictide.corpus.rebuild import rebuild
from topictide.corpus.recovery import recover
from topictide.explorer.serving import explore
from topictide.jobs import demo, follow, run
from topictide.output.export import export, table
from topictide.output.figure import figure
from topictide.output.methods import methods
from topictide.output.refreshing import refresh_report
from topictide.output.report import report
from topictide.queries.authors.listing import author, authors, coposting_groups
from topictide.queries.cypher import cypher
from topictide.queries.mirror import neo4j_start, neo4j_status, neo4j_stop
from topictide.queries.search.report import search
from topictide.queries.show import show
from topictide.queries.status import runs, status, volume
from topictide.queries.stories import stories
from topictide.queries.topics import lineages, topics, transitions
from topictide.queries.tweets import breakdown, tweets
from topictide.queries.words import lifecycle
from topictide.studies.camps.describing import camps
from topictide.studies.change.bayes import bayes
from topictide.studies.change.breakpoints import breakpoints
from topictide.studies.change.changed import changed
from topictide.studies.change.entity import entity
from topictide.studies.change.reactions import reactions
from topictide.studies.change.regression import regression
from topictide.studies.change.sequences import sequences
from topictide.studies.claims.listing import claim, claims
from topictide.studies.classify import classify
from topictide.studies.clusters import clusters
from topictide.studies.compare import compare
from topictide.studies.coverage import coverage
from topictide.studies.groups.crosstab import crosstab
from topictide.studies.hierarchy import hierarchy
from topictide.studies.rivals.evidence import rivalry
from topictide.studies.rivals.listing import rivals
from topictide.studies.spread.spread import spread
from topictide.studies.spread.storing import stored_fits
from topictide.studies.spread.trending import trending
from topictide.studies.turnover import turnover
from topictide.topics.analyze import analyze
from topictide.topics.edits import edits, label, undo
from topictide.topics.refine import refine, refinements


class Workspace(Stores):
    """A folder of tweets, and the runs made on them. It is created when tweets are first stored in it.

    The methods' examples take `workspace` to hold the English demo.

    >>> with Workspace("study") as study:
    ...     main = study.run("tweets.jsonl")
    """

    init = public(init)
    run = public(run)
    follow = public(follow)
    demo = public(demo)
    ingest = public(ingest)
    preview = public(preview)
    rebuild = public(rebuild)
    erase = public(erase)
    check = public(check)
    copy = public(copy)
    analyze = public(analyze)

    status = public(status)
    runs = public(runs)
    methods = public(methods)
    volume = public(volume)
    stories = public(stories)
    topics = public(topics)
    lineages = public(lineages)
    transitions = public(transitions)
    show = public(show)
    tweets = public(tweets)
    breakdown = public(breakdown)
    search = public(search)
    authors = public(authors)
    author = public(author)
    coposting_groups = public(coposting_groups)
    lifecycle = public(lifecycle)
    refine = public(refine)
    refinements = public(refinements)
    classify = public(classify)
    coverage = public(coverage)
    clusters = public(clusters)
    crosstab = public(crosstab)
    turnover = public(turnover)
    compare = public(compare)
    camps = public(camps)
    claims = public(claims)
    claim = public(claim)
    rivals = public(rivals)
    rivalry = public(rivalry)
    hierarchy = public(hierarchy)
    label = public(label)
    undo = public(undo)
    edits = public(edits)
    events = public(events)
    add_event = public(add_event)
    import_events = public(import_events)
    remove_events = public(remove_events)
    trending = public(trending)
    spread = public(spread)
    stored_fits = public(stored_fits)
    breakpoints = public(breakpoints)
    entity = public(entity)
    changed = public(changed)
    reactions = public(reactions)
    regression = public(regression)
    bayes = public(bayes)
    sequences = public(sequences)

    keys = public(keys)
    table = public(table)
    export = public(export)
    cypher = public(cypher)
    neo4j_start = public(neo4j_start)
    neo4j_stop = public(neo4j_stop)
    neo4j_status = public(neo4j_status)
    figure = public(figure)
    report = public(report)
    explore = public(explore)

    def __init__(self, folder: str | Path = ".") -> None:
        super().__init__(folder, recover, refresh_report)
