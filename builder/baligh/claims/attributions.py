"""The rule for who composed a verse, from the words with which the author introduces it."""

from collections.abc import Iterator

from baligh.arabic.letters import cue
from baligh.claims.claim import Claim
from baligh.claims.scene import Scene
from baligh.sources.book import Span
from baligh.structure.runs import METER_NOTE

# Poets known by one name. Any other must have a patronymic, or he could be a scholar, or the hero of a story.
_POETS = (
    r"الأعشى|أعشى \w+|النابغة|زهير|لبيد|عنترة|طرفة|جرير|الفرزدق|الأخطل|الحطيئة|الخنساء|حسان|رؤبة|العجاج|الشماخ|الكميت"
    r"|الطرماح|الراعي|القطامي|كثير|جميل|نصيب|الأحوص|علقمة|أوس|المتلمس|مهلهل|الشنفرى|تأبط شرا|بشار|البحتري|المتنبي|دعبل"
    r"|حاتم|الأفوه|المرقش|البعيث|العرجي|المرار|المخبل|متمم|ليلى الأخيلية|(?:امرؤ|امرئ|امرىء) القيس|ذ[وي] (?:الرمة"
    r"|الإصبع)"
    r"|(?:أبو|أبي) (?:ذؤيب|النجم|نواس|تمام|العتاهية|خراش|كبير|زبيد|دواد|دؤاد|حية|وجزة|الأسود|الشيص|دهبل|صخر|الطمحان"
    r"|الطيب)"
    r"|ابن (?:أحمر|مقبل|ميادة|هرمة|الرومي|المعتز|الدمينة|الرقاع|مفرغ|الزبعرى|قيس الرقيات|أبي ربيعة|أبي عيينة)"
)
_SCHOLARS = (
    "العباس|الحسن|عبيدة|عبيد|زيد|علي|بكر|عمرو|عمر|حاتم|الأعرابي|السكيت|دريد|جني|الأنباري|نصر|محمد|سعيد|عبد|الفتح|عثمان"
)
_FULL_NAME = (
    rf"(?:عبد )?\w+(?: (?:بن|ابن|بنت) (?:أبي |عبد )?\w+)+|(?:أبو|أبي|ابن) (?!(?:{_SCHOLARS}|أبي)\b)\w+"
    r"|الهذلي|\w+ ال\w{3,}ي(?=:)"
)
# وقال عنترة: (and ʿAntara said); كقول أبي نواس يمدح الرشيد: (as Abū Nuwās says in praise of al-Rashīd).
# فقال (so he said) is left out, since people in stories recite other people's verses.
_INTRODUCTION = cue(
    rf"\b(?:و?قالت? |ك?(?=قول ))((?:قول )?(?!(?:رجل|بعض|آخر|الآخر|الشاعر|الراجز|له|لي|في|أبو ال\w+ي"
    rf"|أيضا)\b)(?:{_FULL_NAME}|{_POETS})(?: ال\w+ي)?)"
    r"(?: (?:يصف|يرثي|ترثي|يمدح|يهجو|يذكر|يخاطب|وذكر|في|أيضا)\b[^.،:]{0,45})?[:.]?$"
)
# Over a poem that a commentary explains, any name is the poet's: وقال الفند الزماني.
_OVER_A_POEM = cue(
    r"و?قالت? (?!(?:آخر|أخرى|أيضا|رجل|امرأة|بعض\w*|أعرابي|أعرابية|غيرها?|شاعر|الشاعر|الآخر|جارية|فتى|في|له|فيه"
    r"|وذكر|أو|\w|[يت]\w+)\b)"
    r"((?:(?!(?:يصف|يرثي|ترثي|يمدح|يهجو|وكان|وقد|وهو|ويقال|وتروى|ويروى|حين|في|من|أيضا|لما"
    r"|ل\w{3,})\b)\w+ ?){1,7}?)(?=[،:.]|$| ?(?:يصف|يرثي|ترثي|يمدح|يهجو|وكان|حين|في)\b)"
)
_QUOTES_ANOTHER = cue(r"تمثل|ينشد|أنشد|[يت]روى|قيل|يقال|زعم")
_MOST_LINES = 2


def propose_attributions(scene: Scene) -> Iterator[Claim]:
    text, verses, lines = scene.text, scene.layout.verses, scene.book.lines
    for first in scene.verses if scene.sentences else ():
        before = first - 1
        before -= before > 0 and bool(METER_NOTE.match(text, *lines[before][:2]))
        if before < scene.entry.first_line or before in verses:
            continue
        start, end, is_heading, _ = lines[before]
        found = None
        if scene.layout.profile.has_base_text and verses[first].poem == first and end - start < 150:
            found = _OVER_A_POEM.match(text, start, end)
        elif not is_heading:  # a miscellany's headings are often its editor's
            found = _INTRODUCTION.search(text, max(start, end - 100), end)
        if found and not _QUOTES_ANOTHER.search(text, max(start, found.start() - 25), end):
            run = [
                at
                for at in range(first, first + _MOST_LINES)
                if at in scene.verses and verses[at].run == verses[first].run
            ]
            yield Claim("poet", Span(found.start(1), found.start(1) + len(found[1].rstrip())), tuple(run))
