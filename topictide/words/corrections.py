"""Lemmas that override simplemma's. An entry is `lemma:form,form`, or a word that stays as it is."""

# English is looked up only if it has a regular ending, so the irregular forms are listed.
_IRREGULAR = """
    child:children man:men woman:women foot:feet tooth:teeth mouse:mice become:became begin:began,begun
    blow:blew,blown break:broke,broken bring:brought build:built burn:burnt buy:bought catch:caught
    choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven eat:ate,eaten
    fall:fell,fallen feel:felt fight:fought find:found fly:flew,flown forget:forgot,forgotten
    freeze:froze,frozen give:gave,given go:went,gone grow:grew,grown hear:heard hide:hid,hidden hold:held
    keep:kept know:knew,known lose:lost make:made mean:meant meet:met pay:paid rise:risen run:ran say:said
    see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken show:shown sing:sang sink:sank,sunk
    sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen strike:struck
    sweep:swept take:took,taken teach:taught tell:told think:thought throw:threw,thrown
    understand:understood wake:woke wear:wore,worn win:won write:wrote,written
"""
# The dictionaries give these an archaic or unlikely lemma, such as "playe", or take them for names.
_ENGLISH_MISTAKES = """
    play:playing think:thinking thank:thanking grow:growing sing:singing swing:swinging spring:springing
    swear:swearing unfold:unfolding fix:fixing,fixed mix:mixing,mixed guard:guarding proclaim:proclaiming
    smooth:smoothing recoup:recouping,recouped intern:interning develop:developing,developed cancel:cancelled
    team:teams
"""
_SPANISH_MISTAKES = """
    país:países arma:armas estudiante:estudiantes hotel:hoteles salir:sale,salen ver:visto dar:dan
    bueno:buena,buen vacuna:vacunas video:videos
"""
# Abbreviations and common words that only look like a form of another word. Names are left to context.py.
_ENGLISH_AS_WRITTEN = "united arms goods customs savings fed shooting pls sos oops kudos ups pas mas mis"
_SPANISH_AS_WRITTEN = (
    "estado vacuna video san santa suma pese secretaria ultima formula min sep unidos unidas"
)


def _lemmas(*lists: str) -> dict[str, str]:
    entries = (entry.partition(":") for entry in " ".join(lists).split())
    return {form: lemma for lemma, _, forms in entries for form in (forms or lemma).split(",")}


CORRECTIONS = {
    "en": _lemmas(_IRREGULAR, _ENGLISH_MISTAKES, _ENGLISH_AS_WRITTEN),
    "es": _lemmas(_SPANISH_MISTAKES, _SPANISH_AS_WRITTEN),
}
