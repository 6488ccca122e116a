
/** Strings become text nodes. Nothing in this page is ever parsed as HTML. */
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const percent = (share) => (share === null ? "–" : `${+(share * 100).toFixed(1)}%`);
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const small = (...parts) => element("span", "small", parts.filter(Boolean).join(" · "));
const mark = (tone, sign) => element("span", `mark ${tone}`, sign);
const tick = (passed) => (passed ? mark("good", "✓") : mark("bad", "✗"));
const note = (text) => text && element("p", "muted", text);
const block = (title, text) => text && [element("h4", "", title), element("pre", "", text)];
const list = (title, items) => items?.length && [element("h4", "", title), element("ul", "", items)];

function caseDetail(item) {
  const sides = [];
  for (const run of item.runs) {
    let side = sides.find(({ name }) => name === run.variant);
    if (!side) sides.push(side = { name: run.variant, runs: [], body: element("div") });
    side.runs.push(run);
    if (!side.chosen || run.telling) side.chosen = run;
  }
  const place = ({ name }) => (name === item.reference ? 0 : name === item.subject ? 1 : 2);
  sides.sort((a, b) => place(a) - place(b));
  const draw = () => {
    const pair = sides.filter((side) => place(side) < 2 && side.chosen.answer);
    const marked = pair.length === 2 ? differences(...pair.map((s) => s.chosen.answer.text)) : [];
    for (const side of sides) {
      const pieces = marked[pair.indexOf(side)];
      side.body.replaceChildren(runDetail(side.chosen, pieces, place(side) ? "ins" : "del"));
    }
  };
  draw();
  return element("div", "detail",
    small(item.id, item.suite, item.category, ...item.labels),
    item.texts.map(([title, text]) => block(title, text)),
    element("div", "halves", sides.map((side) =>
      element("div", "side", element("h3", "", capital(side.name)), runButtons(side, draw), side.body))));
}

function runButtons(side, draw) {
  const press = () => buttons.forEach((button, at) =>
    button.setAttribute("aria-pressed", side.runs[at] === side.chosen));
  const buttons = side.runs.map((run) => {
    const [tone, sign] = !run.score ? ["unknown", "?"] : run.score.passed ? ["good", "✓"] : ["bad", "✗"];
    const score = run.score ? percent(run.score.value) : "missing";
    const button = element("button", `${tone} ${run.phase}`, `${sign} ${score}`);
    button.title = runName(run);
    button.setAttribute("aria-label", `${capital(side.name)}, ${runName(run)}: ${score}`);
    button.addEventListener("click", () => { side.chosen = run; press(); draw(); });
    return button;
  });
  press();
  return element("div", "runs", buttons);
}

const runName = (run) => `${run.phase === "screen" ? "run" : "confirming run"} ${run.repeat + 1}`;

function runDetail(run, pieces, tag) {
  const { answer, score } = run;
  const text = pieces?.map((piece) => (piece.changed ? element(tag, "", piece.text) : piece.text));
  return element("div", "",
    small(capital(runName(run)), run.usage, answer?.served_by),
    run.fault && element("p", "unknown toned", `No result: ${run.fault}`),
    answer && [
      list("Tool calls", answer.tool_calls?.map(toolCall)),
      element("pre", "answer", answer.text ? text ?? answer.text : small("(no text)")),
      answer.ending && element("p", "bad toned", answer.ending),
      folded("Reasoning", answer.reasoning),
      folded("Retrieved context", answer.context),
    ],
    list("Checks", score?.checks.map(check)),
    list("The judge", score?.criteria.map(criterion)));
}

const folded = (title, text) =>
  text && element("details", "", element("summary", "small", title), element("pre", "", text));

function toolCall(call, at) {
  return element("li", "", mark(call.failed ? "bad" : "plain", `${at + 1}.`),
    element("code", "", call.call), " ",
    small(call.failed && "error", call.simulated ? "simulated" : call.time), note(call.result));
}

function check({ name, source, strength, passed, evidence, claims }) {
  return element("li", "", tick(passed), name, " ",
    small(strength === "presence" ? "presence, not counted" : strength, `from ${source}`),
    note(evidence),
    claims.map(({ text, supported, quote }) =>
      element("p", "", tick(supported), text, " ", small(supported ? `“${quote}”` : "unsupported"))));
}

function criterion({ name, weight, score, reason }) {
  return element("li", "", mark("plain", "•"), `${name} `, element("b", "", percent(score)), " ",
    small(`weight ${weight}`), note(reason));
}
