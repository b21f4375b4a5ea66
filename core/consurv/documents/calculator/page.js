// The calculator's form and answer. Every sentence, limit and colour comes from Python, in `data`.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent, unpack);
const competing = "competing_name" in data.terms;
const touched = new Set(); // the what-if's fields that no longer follow the patient's

const fill = (sentence, gaps) => sentence.replace(/\{(\w+)\}/g, (gap, name) => gaps[name] ?? gap);
const say = (key, gaps) => fill(data.sentences[key], { ...data.terms, ...gaps });
const percent = (share) => data.percents[Math.round(100 * share)];
const fields = (form) => [...byId(form).querySelectorAll("input, select")];
const riskOf = (values, time) => incidence(data.model, values, [time])[0][0];
const shown = (value) => (value === null ? data.words.unknown : value);

function listed(items, most) {
  const words = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return [words.slice(0, -1).join(", "), ...words.slice(-1)].filter(Boolean).join(" and ");
}

function show(id, text) {
  byId(id).hidden = !text;
  (byId(id).querySelector("span") ?? byId(id)).textContent = text;
}

// A comma is a decimal mark, but in 1,200 it could as well part thousands.
function readNumber(typed) {
  const text = typed.trim().replace("−", "-");
  if (!text) return null;
  const plain = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?$/i.test(text);
  return plain && !/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text) ? Number(text.replace(",", ".")) : NaN;
}

// The form's values by name; null, with a message, if one cannot be read.
function read(form) {
  const values = new Map(), wrong = [];
  fields(form).forEach((field, i) => {
    const { name, choices } = data.predictors[i];
    const value = choices ? choices[field.selectedIndex] : readNumber(field.value);
    field.setAttribute("aria-invalid", Number.isNaN(value));
    if (Number.isNaN(value)) wrong.push(say("no_number", { name, typed: field.value }));
    values.set(name, value);
  });
  show(`${form}-error`, wrong.join(" "));
  return wrong.length ? null : values;
}

function ofHundred([risk, ...others]) {
  const event = Math.round(100 * risk), other = Math.min(Math.round(100 * sum(others)), 100 - event);
  return { free: 100 - event - other, ...(competing && { competing: other }), event };
}

// As `consurv.patient.flags`, but for what needs the cohort's rows.
function flags(values, { time, when }) {
  const odd = [], open = [], own = riskOf(values, time), { least, enough, named } = data.blanks;
  for (const { name, low, high, choices, plausible, flag } of data.predictors) {
    const value = values.get(name);
    if (value === null) {
      const risks = plausible.map((other) => riskOf(new Map(values).set(name, other), time));
      const lowest = Math.min(own, ...risks), gap = Math.max(own, ...risks) - lowest;
      const ends = { low: percent(Math.min(...risks)), high: percent(Math.max(...risks)) };
      if (gap >= Math.min(Math.max(lowest, least), enough)) open.push({ gap, name, when, ...ends });
    } else if (choices ? value === choices[choices.length - 1] : value < low || value > high) {
      odd.push(fill(flag, { value }));
    }
  }
  const blanks = open.sort((a, b) => b.gap - a.gap).slice(0, named).map((one) => say("matters", one));
  if (open.length > named) blanks.push(say("more_matter", { count: open.length - named }));
  return [...odd, ...blanks].join(";\n");
}

// Each path of the figure takes the shares that its class names; an area lies on the one before.
function draw(figure, shares, time) {
  const points = (ys) => ys.map((y, i) => `${data.grid[i] / data.end} ${1 - y}`);
  let under = data.grid.map(() => 0);
  for (const path of byId(figure).querySelectorAll("path[data-shows]")) {
    let ys = shares[path.dataset.shows], back = [];
    if (path.classList.contains("area")) {
      [ys, back] = [ys.map((y, i) => y + under[i]), points(under).reverse()];
      under = ys;
    }
    path.setAttribute("d", `M${[...points(ys), ...back].join("L")}`);
  }
  byId(figure).querySelector(".now").setAttribute("d", `M${time / data.end} 0V1`);
}

function curves(values) {
  const all = incidence(data.model, values, data.grid);
  const [event, any] = [all.map((risks) => risks[0]), all.map(sum)];
  const free = any.map((risk) => 1 - risk);
  return { event, competing: any.map((risk, i) => risk - event[i]), free, own: competing ? event : free };
}

function showAnswer(values, at) {
  const risks = incidence(data.model, values, data.times.map(({ time }) => time));
  const own = risks[data.times.indexOf(at)], counts = ofHundred(own), gaps = { when: at.when };
  const people = [...byId("people").querySelectorAll("g")];
  for (const [kind, count] of Object.entries(counts)) {
    Object.assign(gaps, { [kind]: data.counts[count], [`${kind}_subject`]: data.subjects[count] });
    show(`key-${kind}`, say(kind, { count }));
    const look = byId(`key-${kind}`).querySelector("g");
    for (const person of people.splice(0, count)) {
      for (const part of ["fill", "stroke"]) person.setAttribute(part, look.getAttribute(part));
    }
  }
  show("headline", say("headline", gaps));
  show("risk", say("risk", { when: at.when, risk: percent(own[0]) }));
  show("flags", flags(values, at));
  const blank = [...values.keys()].filter((name) => values.get(name) === null);
  const unknown = { names: listed(blank, 4), count: blank.length, total: data.words.total };
  show("unknown", blank.length ? say("unknown", unknown) : "");
  for (const cell of document.querySelectorAll("td[data-kind]")) {
    cell.textContent = data.percents[ofHundred(risks[cell.dataset.time])[cell.dataset.kind]];
  }
  [...byId("values").children].forEach((row, i) => {
    row.lastElementChild.textContent = shown(values.get(data.predictors[i].name));
  });
  draw("curve", curves(values), at.time);
}

function showWhatIf(values, at) {
  const other = read("changes"), differing = [...(other ?? [])].filter(([name, value]) => value !== values.get(name));
  byId("compared").hidden = !differing.length;
  byId("no-change").hidden = !other || differing.length > 0;
  if (!differing.length) return;
  const changes = listed(differing.map(([name, value]) => `${name} = ${shown(value)}`), 12);
  const counts = [values, other].map((one) => ofHundred(incidence(data.model, one, [at.time])[0]));
  const [risk, changed] = counts.map((one) => data.percents[one.event]);
  const [before, after] = counts.map((one) => data.percents[one.competing]);
  const gaps = { changes, when: at.when, risk, changed, competing: before, changed_competing: after };
  show("what-if", say("what_if", gaps));
  show("what-if-flags", flags(other, at));
  draw("both", { own: curves(values).own, other: curves(other).own }, at.time);
}

function update() {
  const values = read("patient"), at = data.times[byId("time").selectedIndex], own = fields("patient");
  const started = values && [...values.values()].some((value) => value !== null);
  byId("answer").hidden = !started;
  byId("start").hidden = !values || started;
  fields("changes").forEach((field, i) => touched.has(field) || (field.value = own[i].value));
  if (!started) return;
  showAnswer(values, at);
  showWhatIf(values, at);
}

function undo() {
  touched.clear();
  update();
}

byId("patient").oninput = byId("undo").onclick = undo;
byId("time").oninput = update;
byId("changes").oninput = ({ target }) => {
  touched.add(target);
  update();
};
byId("clear").onclick = () => {
  for (const field of fields("patient")) field.value = "";
  undo();
  fields("patient")[0].focus();
};
byId("print").onclick = () => print();
// Long names and many cautions must still fit on one sheet.
addEventListener("beforeprint", () => {
  document.body.className = "paper";
  document.body.style.zoom = "";
  document.body.style.zoom = Math.min(1, 940 / document.body.offsetHeight);
});
addEventListener("afterprint", () => (document.body.className = document.body.style.zoom = ""));
update();
