"use strict";

// Chinese and Japanese have no spaces, so each of their characters is a word.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}])+|\s+|[^]/gu;
const MOST_CELLS = 4_000_000;

/** Both texts as lists of {text, changed}, by their longest common run of words. */
function differences(before, after) {
  const sides = [before, after].map((text) =>
    (text.match(WORD) ?? []).map((word) => ({ text: word, changed: true })));
  const [a, b] = sides.map((words) => [...words]);
  const keep = (x, y) => { x.changed = y.changed = false; };
  while (a.length && a.at(-1).text === b.at(-1)?.text) keep(a.pop(), b.pop());
  while (a.length && a[0].text === b[0]?.text) keep(a.shift(), b.shift());
  // Past the limit, all between the common start and end counts as changed.
  if (a.length * b.length <= MOST_CELLS) matchWords(a, b, keep);
  return sides.map(joinWords);
}

function matchWords(a, b, keep) {
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  // Spaces weigh nothing, or they would pull unrelated words into line.
  const same = (i, j) => a[i].text === b[j].text && a[i].text.trim();
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = same(i, j)
        ? common[i + 1][j + 1] + 1
        : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (same(i, j)) keep(a[i++], b[j++]);
    else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
}

function joinWords(words) {
  const pieces = [];
  words.forEach(({ text, changed }, at) => {
    if (changed && !text.trim()) changed = Boolean(words[at - 1]?.changed && words[at + 1]?.changed);
    if (pieces.at(-1)?.changed === changed) pieces.at(-1).text += text;
    else pieces.push({ text, changed });
  });
  return pieces;
}
