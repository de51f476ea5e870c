"""Releases in which records share an answer, or a whole fact. Every rule's proposal is kept, whatever its score."""

import baligh_hamasa
from helpers import SAMPLE_TEXT, write

POEMS = [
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


def with_poems(poems):
    return SAMPLE_TEXT + "".join(f"### || وقال جرير\n# {verse}\n# {note}\n" for verse, note in poems)


def build_by_rule(folder, text=SAMPLE_TEXT):
    write(folder / "own.txt", text)
    config = write(folder / "own.toml", 'min_confidence = 0.01\n[source]\nfile = "own.txt"\n')
    return baligh_hamasa.build(config, out=folder / "out").path


def build_with_twins(folder):
    """Three verses, of each of which the answer is that Jarīr said it."""
    return build_by_rule(folder, with_poems(POEMS))
