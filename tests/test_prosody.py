import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baligh.arabic.prosody.meters import METERS
from baligh_hamasa import scan, scan_many
from helpers import BALIGH, run

# Prosodists' names for the feet, vocalised, which no training verse resembles.
FEET = {
    "الطويل": "فَعُولُنْ مَفَاعِيلُنْ فَعُولُنْ مَفَاعِلُنْ",
    "المديد": "فَاعِلَاتُنْ فَاعِلُنْ فَاعِلَاتُنْ",
    "البسيط": "مُسْتَفْعِلُنْ فَاعِلُنْ مُسْتَفْعِلُنْ فَعِلُنْ",
    "الوافر": "مُفَاعَلَتُنْ مُفَاعَلَتُنْ فَعُولُنْ",
    "الكامل": "مُتَفَاعِلُنْ مُتَفَاعِلُنْ مُتَفَاعِلُنْ",
    "الهزج": "مَفَاعِيلُ مَفَاعِيلُنْ",
    "الرجز": "مُسْتَفْعِلُنْ مُفْتَعِلُنْ مَفَاعِلُنْ",
    "الرمل": "فَاعِلَاتُنْ فَاعِلَاتُنْ فَاعِلُنْ",
    "السريع": "مُسْتَفْعِلُنْ مُفْتَعِلُنْ فَاعِلُنْ",
    "المنسرح": "مُسْتَفْعِلُنْ مَفْعُولَاتُ مُفْتَعِلُنْ",
    "الخفيف": "فَاعِلَاتُنْ مُسْتَفْعِلُنْ فَاعِلَاتُنْ",
    "المضارع": "مَفَاعِيلُ فَاعِلَاتُنْ",
    "المقتضب": "فَاعِلَاتُ مُفْتَعِلُنْ",
    "المجتث": "مُسْتَفْعِلُنْ فَاعِلَاتُنْ",
    "المتقارب": "فَعُولُنْ فَعُولُنْ فَعُولُنْ فَعُولُنْ",
    "المتدارك": "فَاعِلُنْ فَاعِلُنْ فَاعِلُنْ فَاعِلُنْ",
}
TAWIL = [
    "وقفت على ربع محت رسمه الصبا",
    "فلم يبق منه غير نؤي وأحجار",
    "سقى الله أياما لنا في ظلاله",
    "وجاد ثراه كل أوطف مدرار",
]


@pytest.mark.parametrize("meter", METERS)
def test_all_sixteen_meters(meter):
    assert scan([FEET[meter]] * 4).meter == meter


@pytest.mark.parametrize(
    ("hemistichs", "meter", "form"),
    [
        (["مُتَفَاعِلُنْ مُتَفَاعِلُنْ"] * 4, "الكامل", "مجزوء"),
        (["مُتَفَاعِلُنْ مُتَفَاعِلُنْ فَعِلُنْ"] * 4, "الكامل", "أحذ"),
        (["مُسْتَفْعِلُنْ فَاعِلُنْ فَعُولُنْ"] * 4, "البسيط", "مخلع"),
        (["قد أغتدي والليل في سواده", "بسابح ينقض في طراده", "لا يشتكي الأين على جلاده"], "الرجز", "مشطور"),
        (["مُفْتَعِلُنْ مَفَاعِلُنْ"] * 5, "الرجز", "منهوك"),
    ],
)
def test_forms(hemistichs, meter, form):
    found = scan(hemistichs)
    assert (found.meter, found.form) == (meter, form)


@pytest.mark.parametrize(
    "poem", [TAWIL, "\n".join(TAWIL), [f"{TAWIL[0]} ... {TAWIL[1]}"], [f"{TAWIL[0]} {TAWIL[1]}"], TAWIL[1:2]]
)
def test_however_a_poem_is_laid_out(poem):
    found = scan(poem)
    assert (found.meter, found.form, found.rhyme) == ("الطويل", "تام", "ر") and found.confidence > 0.8


@pytest.mark.parametrize(
    "bayt",
    [
        ("طال ليلي وبات قلبي من الشو", "ق يعاني الهموم حتى الصباح"),
        ("طال ليلي وبات قلبي من الشوق", "يعاني الهموم حتى الصباح"),
    ],
)
def test_a_word_shared_by_both_halves(bayt):
    assert scan(bayt).meter == "الخفيف"


@pytest.mark.parametrize(
    "text",
    [
        [],
        [""],
        ["hello", "world"],
        ["نعم", "لا"],
        ["اجتمعت اللجنة صباح اليوم لمناقشة الميزانية", "وقررت تأجيل التصويت إلى الأسبوع القادم"],
        ["كلمة " * 500] * 2,
    ],
)
def test_prose_has_no_meter(text):
    assert scan(text).meter is None


@given(st.lists(st.text("ابتلمنهويىةء َُّْ.*ـa\n", max_size=60), max_size=5))
def test_a_scan_does_not_depend_on_its_neighbours(poem):
    alone, among = scan(poem), list(scan_many([TAWIL, poem, TAWIL]))
    assert (alone.meter, among[2].meter) == (among[1].meter, "الطويل") and 0 <= alone.confidence <= 1


def test_the_command():
    assert run("scan", *TAWIL).stdout.startswith("meter: الطويل\nform: تام\nrhyme: ر\n")
    assert "الطويل" in run("scan", input="\r\n".join(TAWIL)).stdout


def test_the_command_in_a_locale_with_no_arabic():
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "meter: الطويل" in subprocess.check_output([BALIGH, "scan", *TAWIL], env=ascii_only).decode()
