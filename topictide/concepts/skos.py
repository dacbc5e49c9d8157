"""Reading the labels and the hierarchy of a SKOS file."""

import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from topictide.core.errors import TopictideError
from topictide.core.extras import require
from topictide.core.progress import log
from topictide.readers import expand
from topictide.words import language_code

SKOS = "http://www.w3.org/2004/02/skos/core#"
LABELS = {f"{SKOS}{name}": kind for kind, name in enumerate(("prefLabel", "altLabel", "hiddenLabel"))}
XL = "http://www.w3.org/2008/05/skos-xl#"
XL_LABELS = {predicate.replace(SKOS, XL): kind for predicate, kind in LABELS.items()}
"""In SKOS-XL these point to a resource, whose literalForm is the label."""
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
NOT_CONCEPTS = {f"{SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}
DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
XML_ENDINGS = {".rdf", ".xml", ".owl", ".skos"}
_RDF_FILE = re.compile(r"(?:^|/)[^./][^/]*\.(?:rdf|xml|owl|skos|ttl|nt)$", re.IGNORECASE)
LONGEST_NAME = 1000
"""A longer address or label is left out, since both become keys of Neo4j's indexes."""
BASE = "urn:thesaurus:/"
"""Resolves relative addresses the same way wherever the file lies."""


class Label(NamedTuple):
    kind: int
    """0 for a preferred label, 1 for an alternative and 2 for a hidden one."""
    lang: str
    text: str


@dataclass(frozen=True)
class Skos:
    labels: dict[str, list[Label]]
    """Each concept's, sorted."""
    broader: list[tuple[str, str]]
    """Each concept with each of its parents. They form no cycle."""


def read_skos(path: str | Path) -> Skos:
    """Read RDF/XML if the file's ending says so, and else Turtle, of which N-Triples is a part."""
    oxigraph = require("pyoxigraph", extra="methods")
    if not (path := Path(path).expanduser()).is_file():
        raise TopictideError(f"There is no file {path}.\nName a SKOS file with --thesaurus.")
    name, content = _content(path)
    is_xml = not XML_ENDINGS.isdisjoint(ending.lower() for ending in Path(name).suffixes)
    syntax = oxigraph.RdfFormat.RDF_XML if is_xml else oxigraph.RdfFormat.TURTLE
    labels: dict[str, set[Label]] = defaultdict(set)
    links, others, pointers, forms = set(), set(), [], {}
    try:
        for subject, predicate, value, _ in oxigraph.parse(content, syntax, base_iri=BASE, lenient=True):
            if isinstance(subject, oxigraph.Triple) or isinstance(value, oxigraph.Triple):
                continue
            uri, says, what = subject.value, predicate.value, value.value
            if not isinstance(subject, oxigraph.NamedNode) or len(uri) > LONGEST_NAME:
                others.add(uri)
            if isinstance(value, oxigraph.Literal) and (says in LABELS or says == f"{XL}literalForm"):
                if not 0 < len(text := " ".join(what.split())) <= LONGEST_NAME:
                    continue
                if says in LABELS:
                    labels[uri].add(Label(LABELS[says], language_code(value.language) or "", text))
                else:
                    forms[uri] = language_code(value.language) or "", text
            elif says in XL_LABELS:
                pointers.append((uri, XL_LABELS[says], what))
            elif says in (f"{SKOS}broader", f"{SKOS}narrower"):
                links.add((uri, what) if says.endswith("broader") else (what, uri))
            elif (says == TYPE and what in NOT_CONCEPTS) or (says == DEPRECATED and what in ("true", "1")):
                others.add(uri)
    except SyntaxError as error:
        raise TopictideError(
            f"{path.name} is not valid {syntax.name}. {error.msg}.\n"
            "Correct it there. A file is read as RDF/XML if it ends in .rdf or .xml, and else as Turtle or N-Triples."
        ) from error
    for uri, kind, label in pointers:
        if label in forms:
            labels[uri].add(Label(kind, *forms[label]))
    if not (concepts := {uri: sorted(labels[uri]) for uri in sorted(labels.keys() - others)}):
        raise TopictideError(
            f"{path.name} holds no concept with a label.\n"
            "Name a SKOS thesaurus whose concepts have an address and a skos:prefLabel."
        )
    known = sorted(link for link in links if link[0] in concepts and link[1] in concepts)
    return Skos(concepts, _without_cycles(known, concepts, path.name))


def _content(path: Path) -> tuple[str, bytes]:
    """Return the name and bytes of the file, or of the one RDF file in a zip archive."""
    if not zipfile.is_zipfile(path):
        with expand(path)[0].open() as stream:
            return path.name, stream.read().removeprefix(BOM_UTF8)
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if _RDF_FILE.search(name)]
            if len(names) == 1:
                return names[0], archive.read(names[0]).removeprefix(BOM_UTF8)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise TopictideError(
            f"{path.name} cannot be unpacked ({error}).\nUnpack it, and name the file."
        ) from error
    raise TopictideError(
        f"{path.name} holds {len(names)} RDF files, where one is needed.\nUnpack it, and name the thesaurus's file."
    )


def _without_cycles(
    links: list[tuple[str, str]], concepts: dict[str, list[Label]], name: str
) -> list[tuple[str, str]]:
    """Drop the links within each cycle, since nothing says which of them is the wrong one."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if not links:
        return links
    place = {uri: number for number, uri in enumerate(concepts)}
    ends = tuple([place[link[side]] for link in links] for side in (0, 1))
    graph = csr_array(([1] * len(links), ends), (len(place),) * 2)
    _, group = connected_components(graph, connection="strong")
    if circular := {link for link in links if group[place[link[0]]] == group[place[link[1]]]}:
        log.warning(
            "In %s, some concepts are broader than themselves, such as %r. The %s links in such cycles are left out.",
            name,
            concepts[min(circular)[0]][0].text,
            len(circular),
        )
    return [link for link in links if link not in circular]
