"""Invented news with planted stories, and a small thesaurus of them."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

START, DAYS = datetime(2021, 3, 1, tzinfo=UTC), 12
CRIME = "police arrest suspect detective"
WORDING = {
    "farm": "wheat harvest drought tractor irrigation soybean barley fertiliser",
    "money": "interest_rates inflation mortgage central_bank currency bond treasury saver",
    "theft": "burglary jewel museum vault necklace thief",
    "drugs": "cocaine cartel smuggler border tunnel shipment",
    "quake": "earthquake tsunami rubble aftershock magnitude seismologist tremor epicentre",
    "virus": "zorbovirus quarantine outbreak vaccine fever ward mask nurse",
}
WHEN = {"quake": range(3, 5), "virus": range(8, 10)}

PREFIXES = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n@prefix : <http://example.org/> .\n"
THESAURUS = f"""{PREFIXES}
:scheme a skos:ConceptScheme ; skos:prefLabel "Border"@en .
:crops skos:prefLabel "Crops"@en ; skos:narrower :wheat, :soy, :barley .
:wheat skos:prefLabel "Wheat"@en, "小麦"@ja .
:soy skos:prefLabel "Soybean"@en .
:barley skos:prefLabel "Barley"@en .
:drought skos:prefLabel "Drought"@en ; skos:broader :disaster .
:disaster skos:prefLabel "Natural disaster"@en .
:quake skos:prefLabel "Earthquakes"@en, "地震"@ja ; skos:altLabel "Tremor"@en ;
    skos:hiddenLabel "aftershock"@en ; skos:broader :disaster, :geology .
:tsunami skos:prefLabel "Tsunami"@en ; skos:broader :disaster .
:geology skos:prefLabel "Geology"@en .
:policy skos:prefLabel "Monetary policy"@en .
:rate skos:prefLabel "Interest rate"@en ; skos:broader :policy .
:inflation skos:prefLabel "Inflation"@en ; skos:broader :policy .
:central skos:prefLabel "Central bank"@en ; skos:broader :bank .
:bank skos:prefLabel "Bank"@en .
:police skos:prefLabel "Police"@en .
"""


def posts(each=14):
    """Return `id`, `time`, `author`, `text` and the planted `story`. Two stories share the words of crime."""
    rng, rows = np.random.default_rng(5), []
    for day in range(DAYS):
        for story, wording in WORDING.items():
            for number in range(each * (day in WHEN.get(story, range(DAYS)))):
                words = list(rng.choice(wording.split(), 5, replace=False))
                if story in ("theft", "drugs"):
                    words[2:] = rng.choice(CRIME.split(), 3, replace=False)
                text = " and ".join(rng.permutation(words)).replace("_", " ")
                time = START + timedelta(days=day, minutes=len(rows) % 1000)
                rows.append((f"{story}-{day}-{number}", time, f"{story}desk{number % 2}", text, story))
    return pl.DataFrame(rows, ["id", "time", "author", "text", "story"], orient="row")


def stories_of(workspace, id):
    """Count the planted stories among the tweets of a topic or lineage."""
    return dict(workspace.tweets(id)["id"].str.split("-").list.first().value_counts(sort=True).rows())


def lineage_of(workspace, run, story):
    ids = workspace.lineages(run=run)["lineage"]
    return max(ids, key=lambda id: stories_of(workspace, id).get(story, 0))
