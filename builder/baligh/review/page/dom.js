// Everything from the release is put in the page as text, never as markup.
export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className || "";
  node.append(...children);
  return node;
}

const IGNORED = "[\\u064b-\\u0655\\u0670\\u06d6-\\u06ed\\u0640«»﴿﴾]";
const ALIKE = [["ا", "أ", "إ", "آ"], ["ي", "ى"]];

// What search.py matches: the same letters, whatever their vowels.
function patternOf(query) {
  const signs = [...query.replace(new RegExp(IGNORED, "g"), "")];
  const escaped = (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`;
  const forms = (sign) => (sign === " " ? "\\s" : `[${(ALIKE.find((group) => group.includes(sign)) ?? [sign]).map(escaped).join("")}]`);
  return signs.length ? new RegExp(`(${signs.map((sign) => `${forms(sign)}${IGNORED}*`).join("")})`, "iu") : null;
}

export function withMatches(text, query) {
  const pattern = patternOf(query);
  return pattern ? text.split(pattern).map((piece, at) => (at % 2 ? element("mark", "match", piece) : piece)) : [text];
}

// Each is set apart, or a Latin name and an Arabic word side by side would change places.
export const joined = (facts) => facts.filter(Boolean).flatMap((fact, at) => [...(at ? [" · "] : []), element("bdi", "", fact)]);

export function tell(id, text) {
  $(id).textContent = text ?? "";
  $(id).hidden = !text;
}
