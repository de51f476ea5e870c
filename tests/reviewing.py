"""A release in which three records on three verses have one answer."""

import baligh_hamasa
from helpers import SAMPLE_TEXT, write

_POEMS = [
    (
        "سريت وجنح الليل داج وصاحبي ... حسام صقيل من سيوف بني ذهل",
        "يقول: سرت في ظلمة الليل وليس معي صاحب إلا سيف مصقول.",
    ),
    (
        "سرينا ونجم الليل في الأفق حائر ... على كل مفتول الذراعين ضامر",
        "يقول: سرنا في الليل على إبل قوية قد ذهب السفر بلحمها.",
    ),
    (
        "ترى الحسام إذا ما سل من خلل ... كأنه البرق في الظلماء يلتهب",
        "يقول: إذا سل السيف من غمده رأيته يلمع لمع البرق في الظلمة.",
    ),
]


def build_with_twins(folder):
    text = SAMPLE_TEXT + "".join(f"### || وقال جرير\n# {verse}\n# {note}\n" for verse, note in _POEMS)
    return baligh_hamasa.build(write(folder / "own.txt", text), out=folder / "out").path
