
const PAGE = 100;
const byId = (id) => document.getElementById(id);

function offerThemes() {
  const root = document.documentElement;
  byId("theme").hidden = false;
  byId("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  });
}

/** Undoes the packing of case_data.py. Runs are unpacked only when they are looked at. */
function readCases() {
  const { shared, cases } = JSON.parse(byId("data").textContent);
  const readRun = ([draw, telling, answer, score, fault, usage]) => ({
    ...shared[draw], telling, answer: shared[answer], score: shared[score], fault: shared[fault], usage,
  });
  return cases.map(([id, group, before, after, question, labels, texts, runs]) => ({
    id, ...shared[group], before, after, question, labels, texts,
    get runs() { return runs.map(readRun); },
  }));
}

function searchText(item) {
  const strings = (value) =>
    (typeof value === "string" ? value : Object.values(value ?? {}).map(strings).join("\n"));
  const said = item.runs.flatMap(({ answer, score, fault }) => [
    answer?.text, answer?.ending, fault, strings(answer?.tool_calls),
    ...(score?.checks ?? []).flatMap(({ name, evidence }) => [name, evidence]),
    ...(score?.criteria ?? []).map(({ reason }) => reason),
  ]);
  const texts = item.texts.map(([, text]) => text);
  return [item.id, item.category, ...item.labels, ...texts, ...new Set(said)].join("\n").toLowerCase();
}

function caseRow(item) {
  const scores = item.reference ? [item.before, item.after] : [item.after];
  const row = element("details", "case", element("summary", "",
    element("span", `pill ${item.tone}`, item.status),
    element("code", "", item.id),
    element("span", "question muted", item.question),
    element("span", "category muted", item.category),
    element("span", "number", scores.map(percent).join(" → "))));
  row.addEventListener("toggle", () => row.append(caseDetail(item)), { once: true });
  return row;
}

function browse(cases) {
  const filters = ["status", "suite", "category"];
  let matching = [];
  const showMore = () => {
    const from = byId("list").childElementCount;
    const rows = matching.slice(from, from + PAGE).map(caseRow);
    byId("list").append(...rows);
    const shown = from + rows.length;
    byId("more").hidden = shown === matching.length;
    byId("shown").textContent =
      `${matching.length.toLocaleString("en")} of ${cases.length.toLocaleString("en")} cases, worst first`
      + (shown < matching.length ? `; showing ${shown.toLocaleString("en")}` : "");
    return rows;
  };
  const filter = () => {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = filters.map((field) => [field, byId(field).value]).filter(([, value]) => value);
    matching = cases.filter((item) =>
      wanted.every(([field, value]) => item[field] === value)
      && words.every((word) => (item.text ??= searchText(item)).includes(word)));
    byId("list").replaceChildren();
    showMore();
  };
  for (const field of filters) {
    const counts = new Map();
    for (const item of cases) counts.set(item[field], (counts.get(item[field]) ?? 0) + 1);
    for (const [value, number] of counts) {
      byId(field).add(new Option(`${value.slice(0, 40)} (${number.toLocaleString("en")})`, value));
    }
    byId(field).addEventListener("change", filter);
  }
  byId("search").addEventListener("input", filter);
  byId("more").addEventListener("click", () => showMore()[0].firstChild.focus());
  document.addEventListener("click", ({ target: { dataset } }) => {
    if (!dataset.category) return;
    byId("search").value = "";
    for (const field of filters) byId(field).value = dataset[field] ?? "";
    filter();
  });
  document.addEventListener("keydown", steer);
  filter();
}

function steer(event) {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    byId("search").focus();
  }
  const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const next = sibling && event.target.matches(".case > summary") && event.target.parentNode[sibling];
  if (next) {
    event.preventDefault();
    next.firstChild.focus();
  }
}

offerThemes();
if (byId("data")) browse(readCases());
