"""Where simplemma's dictionaries would mislead a reader."""

_ENGLISH = {
    # The dictionary gives these an archaic or misspelt lemma, such as "playe".
    **{f"{verb}ing": verb for verb in "play think thank grow sing swing spring swear unfold".split()},
    **{f"{verb}ing": verb for verb in "fix mix guard proclaim smooth recoup intern develop".split()},
    **{"fixed": "fix", "mixed": "mix", "developed": "develop", "cancelled": "cancel"},
    **{"teams": "team", "fed": "fed"},
}
# English words are looked up only if they have a regular ending, so the irregular forms are listed.
_IRREGULAR = """
    child:children man:men woman:women foot:feet tooth:teeth mouse:mice
    become:became begin:began,begun blow:blew,blown break:broke,broken bring:brought build:built burn:burnt
    buy:bought catch:caught choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven
    eat:ate,eaten fall:fell,fallen feel:felt fight:fought find:found fly:flew,flown forget:forgot,forgotten
    freeze:froze,frozen give:gave,given go:went,gone grow:grew,grown hear:heard hide:hid,hidden hold:held
    keep:kept know:knew,known lose:lost make:made mean:meant meet:met pay:paid rise:risen run:ran say:said
    see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken show:shown sing:sang sink:sank,sunk sit:sat
    sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen strike:struck sweep:swept
    take:took,taken teach:taught tell:told think:thought throw:threw,thrown understand:understood wake:woke
    wear:wore,worn win:won write:wrote,written
"""
_SPANISH = {
    **{"países": "país", "armas": "arma", "estudiantes": "estudiante", "hoteles": "hotel"},
    **{"sale": "salir", "salen": "salir", "visto": "ver", "buena": "bueno", "buen": "bueno", "dan": "dar"},
}
# Names, abbreviations and nouns that only look like a form of another word.
_ENGLISH_AS_WRITTEN = """
    united sanders gates alps springs arms goods customs savings spurs wolves rangers
    shooting pls sos oops kudos ups cos coys pas mas mis personas llamas
"""
_SPANISH_AS_WRITTEN = """
    estado vacuna video san santa santos suma pese secretaria ultima formula min sep unidos unidas
    navas piqué vegas zacatecas sonora colima chivas tigres pumas televisa
"""

CORRECTIONS = {
    "en": {
        form: entry.split(":")[0] for entry in _IRREGULAR.split() for form in entry.split(":")[1].split(",")
    }
    | _ENGLISH
    | {word: word for word in _ENGLISH_AS_WRITTEN.split()},
    "es": _SPANISH
    | {word: word for word in _SPANISH_AS_WRITTEN.split()}
    | {"vacunas": "vacuna", "videos": "video"},
}
