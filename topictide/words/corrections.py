"""Where simplemma's dictionaries would mislead a reader."""

_ENGLISH = {
    # The dictionary gives these an archaic or misspelt lemma, such as "playe".
    **{f"{verb}ing": verb for verb in "play think thank grow sing swing spring swear unfold".split()},
    **{f"{verb}ing": verb for verb in "fix mix guard proclaim smooth recoup intern develop".split()},
    **{"fixed": "fix", "mixed": "mix", "developed": "develop", "cancelled": "cancel", "gone": "go"},
    **{"teams": "team", "broken": "break", "worse": "bad"},
}
_SPANISH = {
    **{"países": "país", "armas": "arma", "estudiantes": "estudiante", "hoteles": "hotel"},
    **{"sale": "salir", "salen": "salir", "visto": "ver", "buena": "bueno", "buen": "bueno", "dan": "dar"},
}
# Names, abbreviations and nouns that only look like a form of another word.
_ENGLISH_AS_WRITTEN = """
    media least best united sanders gates alps springs arms goods customs savings spurs wolves rangers
    shooting neighborhood pls sos oops kudos ups cos coys dice pas mas mis ver lei hasta personas llamas ora nem
"""
_SPANISH_AS_WRITTEN = """
    estado vacuna video san santa santos suma pese secretaria ultima formula min sep unidos unidas
    navas piqué vegas zacatecas sonora colima chivas tigres pumas televisa
"""

CORRECTIONS = {
    "en": _ENGLISH | {word: word for word in _ENGLISH_AS_WRITTEN.split()},
    "es": _SPANISH
    | {word: word for word in _SPANISH_AS_WRITTEN.split()}
    | {"vacunas": "vacuna", "videos": "video"},
}
