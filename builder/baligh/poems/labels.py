"""Meter names, as people spell them."""

import unicodedata
from functools import lru_cache

from baligh.arabic.letters import WORD, bare, normalise, skeleton
from baligh.arabic.prosody import meters

_FORMS = (meters.FULL, meters.SHORTENED, meters.HALVED, meters.EXHAUSTED, meters.DISLOCATED, meters.DOCKED)
_LATIN = (
    "twl mdd bst wfr kml hzj rjz rml sr mnsrh khff mdr mqtdb mjtth mtqrb mtdrk"  # consonants, in the order of METERS
)
_OTHER_NAMES = {"خبب": "المتدارك", "محدث": "المتدارك"}
_METERS = {skeleton(name[2:]): name for name in meters.METERS} | _OTHER_NAMES
_BY_CONSONANTS = dict(zip(_LATIN.split(), meters.METERS, strict=True)) | {"mjtthth": "المجتث", "mjtt": "المجتث"}
_FORM_OF = {skeleton(form): form for form in _FORMS} | {"مجزو": meters.SHORTENED}
_NO_LABEL = {"", "none", "null", "nan", "na", "n/a", "unknown", "-", "?", "غير معروف", "غير محدد", "مجهول"}


def is_missing(label: object) -> bool:
    return label is None or str(label).strip().lower() in _NO_LABEL


@lru_cache(4096)
def read_label(label: str) -> tuple[str | None, str | None]:
    """The meter and form in a label such as بحر مجزوء الكامل, طويل or al-ṭawīl."""
    words = [skeleton(word).removeprefix("ال") for word in WORD.findall(bare(normalise(label)))]
    meter = next((_METERS[word] for word in words if word in _METERS), None)
    latin = unicodedata.normalize("NFKD", label.lower()).replace("-", " ").replace("_", " ").split()
    for word in latin if meter is None else ():
        consonants = "".join(letter for letter in word if letter in "bcdfghjklmnpqrstvwxz")
        meter = meter or _BY_CONSONANTS.get(consonants) or _BY_CONSONANTS.get(consonants.removeprefix("l"))
    return meter, next((_FORM_OF[word] for word in words if word in _FORM_OF), None)
