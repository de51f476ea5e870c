// The interface, in English and Arabic. A name that has no row here, such as a book's or a rule's, is shown as it is.
import { REASONS } from "./reasons.js";

const WORDS = {
  title: ["Balīgh", "بليغ"], other_language: ["العربية", "English"], filters: ["Filters", "التصفية"],
  records: ["Records", "السجلات"], queue: ["Least confident", "الأقل ثقة"], audit: ["Audit", "التدقيق"],
  exam: ["Exam", "الامتحان"], n_items: ["{0} exam items", "أسئلة الامتحان: {0}"],
  charts: ["Charts", "الإحصاء"], refusals: ["Refusals", "المستبعدات"], search: ["Search words or an id", "ابحث عن كلمة أو معرّف"],
  book: ["Book", "الكتاب"], task: ["Task", "المهمة"], subject: ["Subject", "الموضوع"], kind: ["Kind of fact", "نوع الفائدة"],
  rule: ["Rule", "القاعدة"], persona: ["Persona", "السائل"], dialect: ["Dialect", "اللهجة"], decision: ["Decision", "الحكم"],
  reason: ["Reason", "السبب"], all: ["all", "الكل"],
  earlier: ["Earlier", "ما قبلها"], later: ["Later", "ما بعدها"], previous: ["Previous", "السابق"], next: ["Next", "التالي"],
  highlight: ["Next highlight", "الموضع التالي"], position: ["{0} of {1}", "{0} من {1}"],
  accept: ["Accept", "قبول"], reject: ["Reject", "رفض"], bad_question: ["Bad question", "سؤال فاسد"], flag: ["Flag", "للنظر"],
  mend: ["Mend", "إصلاح"], clear: ["Clear", "محو الحكم"], undo: ["Undo", "تراجع"], cancel: ["Cancel", "إلغاء"],
  "decision.undecided": ["undecided", "بلا حكم"], "decision.accept": ["accepted", "مقبول"], "decision.reject": ["rejected", "مرفوض"],
  "decision.flag": ["flagged", "فيه نظر"], "decision.mend": ["mended", "مُصلَح"], "decision.removed": ["its fact was rejected", "رُفضت فائدته"],
  question: ["Question", "السؤال"], save_mend: ["Save the mend", "احفظ الإصلاح"], note: ["Note (private)", "ملاحظة (خاصة)"],
  select_answer: ["To change the answer, select its words on the page.", "لتغيير الجواب حدّد كلماته في الصفحة."],
  no_kind: ["Kind of fault", "نوع الخلل"], no_fact: ["False fact: none", "الفائدة الخاطئة: لا شيء"],
  n_records: ["{0} records", "السجلات: {0}"], n_refusals: ["{0} refusals", "المستبعدات: {0}"], range: ["{0}–{1}", "{0}–{1}"],
  nothing: ["Nothing matches.", "لا نتائج."], not_found: ["This release has no record {0}.", "ليس في هذا الإصدار سجل {0}."],
  audit_starts: ["Judge each record as it is drawn.", "احكم على كل سجل حين يُسحب."],
  audit_figures: ["{0} of {1} right: {2} (95% interval {3} to {4})", "الصحيح {0} من {1}: {2} (فترة الثقة 95% من {3} إلى {4})"],
  reach_alone: ["Reject removes only this record.", "الرفض يحذف هذا السجل وحده."],
  reach_others: ["Reject also removes {0} more with this fact: {1}. Bad question removes only this one.", "الرفض يحذف معه ما يكرر هذه الفائدة ({0}): {1}. أما «سؤال فاسد» فيحذف هذا وحده."],
  confidence: ["confidence {0}", "الثقة {0}"], volume: ["volume {0}", "الجزء {0}"], page: ["page {0}", "الصفحة {0}"], line: ["line {0}", "السطر {0}"],
  model_written: ["model-written", "كتبه نموذج"], withheld: ["left out: {0}", "مستبعد: {0}"],
  rewrite: ["A model's rewrite: {0}", "صياغة نموذج: {0}"], original: ["The author's words", "كلام المؤلف"],
  unreachable: ["Not done: the review server does not answer. Start it again, then repeat your last step.", "لم يتم: خادم المراجعة لا يجيب. شغّله ثم أعد خطوتك الأخيرة."],
  refused: ["Not done: {0}", "لم يتم: {0}"], rebuilt: ["The release was rebuilt. This is the new one.", "أعيد بناء الإصدار، وهذا هو الجديد."],
  rebuilt_unsaved: ["The release was rebuilt, so your last decision was not saved. This is the new one.", "أعيد بناء الإصدار فلم يُحفظ حكمك الأخير، وهذا هو الجديد."],
};
// The Arabic for values that English shows as they are stored.
const VALUES = {
  qa: "سؤال وجواب", sharh: "شرح", sharh_kamil: "شرح كامل", hiwar: "حوار", gloss: "مفردة", gloss_context: "مفردة في سياقها",
  gloss_reverse: "اللفظ لمعناه", tahwil: "تحويل", verse: "بيت", aya: "آية", proverb: "مثل", headword: "لفظ", grammar: "نحو",
  morphology: "صرف", variant: "رواية", meaning: "معنى", rhetoric: "بلاغة", background: "خبر", parallel: "نظير",
  student: "طالب", reader: "قارئ", writer: "كاتب", teacher: "معلم", editor: "محقق", preacher: "خطيب", learner: "متعلم",
  msa: "فصحى معاصرة", egyptian: "مصرية", moroccan: "مغربية", levantine: "شامية", gulf: "خليجية", iraqi: "عراقية",
  exam: "امتحان", sense: "معنى لفظ", parsing: "إعراب", paraphrase: "معنى بيت", occasion: "مضرب مثل", word: "لفظ لمعنى", meter: "بحر",
  train: "تدريب", validation: "تحقق", test: "اختبار", inverted: "سؤال مكتوب لفقرة",
  not_definition: "ليس تعريفا", wrong_sense: "معنى غير مراد", wrong_term: "لفظ غير المفسَّر", wrong_verse: "عن بيت آخر",
  not_verse: "ليس شعرا", wrong_kind: "جواب سؤال آخر", runs_on: "استطراد", cut_short: "مبتور", dangling: "يحيل على غائب",
  wrong_speaker: "قائل آخر", debris: "تحريف", bad_question: "سؤال فاسد", other: "غير ذلك",
};

export const language = {
  isArabic: (localStorage.getItem("language") ?? navigator.language).startsWith("ar"),
  toggle() {
    this.isArabic = !this.isArabic;
    localStorage.setItem("language", this.isArabic ? "ar" : "en");
  },
};

export function say(name, ...values) {
  const said = WORDS[name][Number(language.isArabic)].replace(/\{(\d)\}/g, (_, at) => values[at]);
  return name.startsWith("n_") && values[0] === "1" ? said.replace(/s$/, "") : said;
}

// The server gives each reason's English.
export const meanings = {};
export function explained(reason) {
  const arabic = language.isArabic && REASONS[reason.replace(/^failed_.*/, "failed")];
  return arabic || (meanings[reason] ?? reason);
}

export const count = (number) => number.toLocaleString("en");

export function named(value, facet) {
  if (facet === "decision") return say(`decision.${value}`);
  if (facet === "reason" && language.isArabic) return explained(value);
  return language.isArabic && facet !== "book" && Object.hasOwn(VALUES, value) ? VALUES[value] : value;
}

export function translatePage() {
  Object.assign(document.documentElement, language.isArabic ? { lang: "ar", dir: "rtl" } : { lang: "en", dir: "ltr" });
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = say(node.dataset.word);
}
