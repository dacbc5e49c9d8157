import zipfile

import pytest

from topictide.concepts.skos import Label, read_skos
from topictide.core.errors import TopictideError

HEAD = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix : <http://example.org/> .
"""
FERRY = "http://example.org/ferry"
XML = """<?xml version="1.0" encoding="UTF-8"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#">
<skos:Concept rdf:about="http://example.org/a"><skos:prefLabel xml:lang="fr">café</skos:prefLabel></skos:Concept>
</rdf:RDF>"""


@pytest.mark.parametrize(
    "body",
    [
        ':ferry xl:prefLabel :a ; xl:altLabel :b . :a xl:literalForm "ferry"@en . :b xl:literalForm "boat"@en .',
        ':b xl:literalForm "boat"@en . :ferry skos:prefLabel "ferry"@en ; xl:altLabel :b .',
        ':ferry skos:prefLabel "ferry"@en ; xl:prefLabel [ xl:literalForm "ferry"@en ] ; skos:altLabel "boat"@en .',
        pytest.param(
            f':ferry skos:prefLabel "ferry"@en ; skos:altLabel "boat"@en, "{"b" * 9000}" . '
            f':{"a" * 9000} skos:prefLabel "long" .',
            id="too long for an index",
        ),
    ],
)
def test_labels(tmp_path, body):
    (path := tmp_path / "t.ttl").write_text(HEAD + body)
    assert read_skos(path).labels == {FERRY: [Label(0, "en", "ferry"), Label(1, "en", "boat")]}


def test_a_zip_archive_needs_one_rdf_file(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w") as archive:
        archive.writestr("th.rdf", XML)
        archive.writestr("README.txt", "")
        archive.writestr("__MACOSX/._th.rdf", "")
    assert read_skos(path).labels == {"http://example.org/a": [Label(0, "fr", "café")]}
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.ttl", HEAD)
    with pytest.raises(TopictideError, match="holds 2 RDF files"):
        read_skos(path)
