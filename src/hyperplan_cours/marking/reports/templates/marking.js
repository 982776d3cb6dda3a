// La page de correction. Chaque geste devient un brouillon dans le navigateur ; « Enregistrer »
// en fait une feuille de saisie, que la commande lit comme les autres (gradebook/reading.py).

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {number} points
 * @property {boolean} byHand
 * @property {boolean} follows  commente-t-elle l'expérience qui la précède ?
 * @property {string} statement  du HTML déjà nettoyé, comme model, html, expected et text
 * @property {string} model
 * @property {{text: string, points: number}[]} rubric
 *
 * @typedef {object} Verdict
 * @property {number | null} note
 * @property {string} comment
 * @property {string} criteria  les numéros cochés, séparés par des espaces
 * @property {string} fingerprint  celle de la réponse
 * @property {string} version  les saisies qu'il remplace
 *
 * @typedef {Verdict & {key: string, html: string, model: string, expected: string,
 *   automatic: number | null, authors: string, alert: string, received: string[]}} Answer
 * @typedef {Verdict & {author: string, token: string, exported: boolean}} Draft
 * @typedef {{name: string, members: string[], identifier: string, states: string[],
 *   arrival: string, remarks: string[], answers: Answer[]}} Copy
 */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (element(id));
/** @param {number} value */
const fr = (value) => String(Number(value.toFixed(4))).replace(".", ",");
/** @param {string} text */
const say = (text) => (element("message").textContent = text);

/** @type {{register: string, assignment: string, questions: Question[], copies: Copy[]}} */
const { register, assignment, questions, copies } = JSON.parse(element("data").textContent ?? "");

// Ce que le navigateur retient : une entrée par réponse, pour que deux onglets ne s'écrasent pas.

const PREFIX = `hyperplan/${register}/${assignment}/`;
/** @type {Map<string, Draft>} */
const drafts = new Map();
const view = {
  author: "",
  question: Math.max(
    0,
    questions.findIndex((question) => question.byHand),
  ),
  copy: "",
  share: "0/1",
  anonymous: false,
};
let isRemembered = true;

function warnOfAmnesia() {
  isRemembered = false;
  say("Ce navigateur ne retient pas votre travail : enregistrez avant de fermer la page.");
}

/** @param {string} name @param {object | null} value */
function remember(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    warnOfAmnesia();
  }
}

/** @param {string} name */
function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name) ?? "null");
  } catch {
    warnOfAmnesia();
    return null;
  }
}

/** Un brouillon que la commande a reçu cède la place à ce que dit le registre. */
function loadDrafts() {
  for (const answer of copies.flatMap((copy) => copy.answers)) {
    const draft = recall(answer.key);
    if (draft && !answer.received.includes(draft.token)) drafts.set(answer.key, draft);
    else drafts.delete(answer.key);
  }
}

// L'état d'une réponse.

/** @param {Answer} answer @returns {Verdict} */
const verdictOf = (answer) => drafts.get(answer.key) ?? answer;

/** @param {Answer} answer */
function alertOf(answer) {
  const draft = drafts.get(answer.key);
  if (!draft || draft.note === null) return answer.alert;
  return draft.fingerprint === answer.fingerprint ? "" : "réponse modifiée depuis la saisie";
}

/** @param {Answer} answer */
const pointsOf = (answer) => verdictOf(answer).note ?? answer.automatic;
/** @param {Answer} answer */
const isDone = (answer) => pointsOf(answer) !== null && !alertOf(answer);
const unsaved = () => [...drafts.values()].filter((draft) => !draft.exported).length;

/** L'ordre des clés ne trahit pas celui des noms ; une copie tardive ne déplace aucun lot.
 * @param {Copy} copy */
const placeOf = (copy) => copy.arrival + copy.answers[0].key;
const shuffled = copies.toSorted((a, b) => (placeOf(a) < placeOf(b) ? -1 : 1));
/** @param {Copy} copy */
const nameOf = (copy) => (view.anonymous ? `Copie ${shuffled.indexOf(copy) + 1}` : copy.name);

function myCopies() {
  const [part, parts] = view.share.split("/").map(Number);
  const mine = new Set(shuffled.filter((_, index) => index % parts === part));
  return (view.anonymous ? shuffled : copies).filter((copy) => mine.has(copy));
}

function currentCopy() {
  const mine = myCopies();
  return mine.find((copy) => copy.answers[0].key === view.copy) ?? mine[0];
}

const currentAnswer = () => currentCopy().answers[view.question];

// Les gestes.

/** @param {Partial<Verdict>} change */
function edit(change) {
  if (!view.author) {
    say("Inscrivez d'abord votre nom : il accompagne chacune de vos notes.");
    showVerdict();
    element("author").focus();
    return;
  }
  const answer = currentAnswer();
  const old = drafts.get(answer.key);
  const { note, comment, criteria, version, fingerprint } = verdictOf(answer);
  const random = [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36));
  // Un brouillon déjà enregistré ne change plus : un autre le remplace, et le nomme.
  const replaced = [version, old?.exported ? old.token : ""].join(" ").trim();
  const token = old && !old.exported ? old.token : `p${random.join("")}`;
  // Seule une note relit la réponse ; un commentaire laisse l'alerte en place.
  const isStale = !old && answer.alert && note !== null;
  const read = "note" in change ? answer.fingerprint : isStale ? "ancienne" : fingerprint;
  /** @type {Draft} */
  const draft = {
    ...{ note, comment, criteria, ...change },
    ...{ version: replaced, fingerprint: read, token, author: view.author, exported: false },
  };
  drafts.set(answer.key, draft);
  if (isRemembered) say("");
  remember(answer.key, draft);
  showVerdict();
  showProgress();
}

/** @param {number[]} ticked les numéros des critères, à partir de 1 */
function tick(ticked) {
  const { rubric } = questions[view.question];
  const note = ticked.reduce((sum, number) => sum + rubric[number - 1].points, 0);
  edit({ note, criteria: ticked.toSorted((a, b) => a - b).join(" ") });
}

function tickedCriteria() {
  const numbers = verdictOf(currentAnswer()).criteria.split(" ").map(Number);
  return numbers.filter((number) => questions[view.question].rubric[number - 1]);
}

/** @param {number} number */
function toggleCriterion(number) {
  if (!questions[view.question].rubric[number - 1]) return;
  const ticked = tickedCriteria();
  tick(ticked.includes(number) ? ticked.filter((n) => n !== number) : [...ticked, number]);
}

function giveAll() {
  const { points, rubric } = questions[view.question];
  edit({ note: points, criteria: rubric.map((_, index) => index + 1).join(" ") });
}

/** Le brouillon d'avant la frappe d'une note. @type {Draft | undefined} */
let untyped;
const beginTyping = () => (untyped = drafts.get(currentAnswer().key));

/** Une note illisible rend celle d'avant : « 85 » sur 10 ne laisse pas le « 8 » du début. */
function typeNote() {
  const text = field("note").value.trim().replace(",", ".");
  const { points } = questions[view.question];
  const isValid = !text || (/^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= points);
  element("note").ariaInvalid = String(!isValid);
  if (isValid) return edit({ note: text ? Number(text) : null, criteria: "" });
  const { key } = currentAnswer();
  if (untyped) drafts.set(key, untyped);
  else drafts.delete(key);
  remember(key, untyped ?? null);
  showVerdict();
  showProgress();
  say(`« ${field("note").value} » n'est pas une note de 0 à ${fr(points)} : rien n'a changé.`);
}

/** @param {Answer} answer */
function linesOf(answer) {
  return verdictOf(answer)
    .comment.split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Les lignes de commentaire de cette question, par ordre d'arrivée : leur numéro ne bouge pas.
 * @type {Map<number, string[]>} */
const banks = new Map();

function refreshBank() {
  const used = new Set(copies.flatMap((copy) => linesOf(copy.answers[view.question])));
  const kept = (banks.get(view.question) ?? []).filter((line) => used.has(line));
  banks.set(view.question, [...new Set([...kept, ...used])]);
}

/** @param {string | undefined} line */
function toggleComment(line) {
  if (!line) return;
  const lines = verdictOf(currentAnswer()).comment.split("\n");
  const others = lines.filter((other) => other.trim() !== line);
  const added = others.length === lines.length ? `\n\n${line}` : "";
  const comment = (others.join("\n").trim() + added).replace(/\n{3,}/g, "\n\n").trim();
  field("comment").value = comment;
  edit({ comment });
}

/** @param {Partial<typeof view>} change */
function go(change) {
  Object.assign(view, change);
  if (isRemembered) say("");
  remember("vue", view);
  showAnswer();
  element("reading").focus();
}

/** @param {number} step */
function move(step) {
  const mine = myCopies();
  const target = mine[mine.indexOf(currentCopy()) + step];
  if (target) go({ copy: target.answers[0].key });
}

/** La prochaine réponse à noter : dans cette question, puis dans les suivantes. */
function moveToPending() {
  const mine = myCopies();
  const after = mine.indexOf(currentCopy()) + 1;
  for (let offset = 0; offset < questions.length; offset++) {
    const question = (view.question + offset) % questions.length;
    const order = offset ? mine : [...mine.slice(after), ...mine.slice(0, after)];
    const copy = order.find((candidate) => !isDone(candidate.answers[question]));
    if (copy) {
      go({ question, copy: copy.answers[0].key });
      if (offset) say(`Question terminée. Voici « ${questions[question].title} ».`);
      return;
    }
  }
  say("Tout est noté. Il reste à enregistrer.");
}

/** Une case de CSV, où un tableur ne verra jamais de formule. @param {string} text */
const cell = (text) => `"${text.replace(/^(?=\s*[-=+@]|[\t\r])/, "'").replaceAll('"', '""')}"`;

/** Télécharge tout ce que la commande n'a pas encore reçu : le dernier fichier suffit. */
function save() {
  if (!drafts.size) {
    say("Il n'y a rien de nouveau à enregistrer.");
    return;
  }
  const rows = [
    "devoir question étudiant note commentaire clé empreinte correcteur version critères jeton",
  ].map((header) => header.split(" "));
  for (const copy of copies) {
    for (const [index, answer] of copy.answers.entries()) {
      const draft = drafts.get(answer.key);
      if (!draft) continue;
      const note = draft.note === null ? "" : fr(draft.note);
      rows.push([
        ...[assignment, questions[index].title, view.anonymous ? "" : copy.name, note],
        ...[draft.comment.trim(), answer.key, draft.fingerprint, draft.author, draft.version],
        ...[draft.criteria, draft.token],
      ]);
      draft.exported = true;
      remember(answer.key, draft);
    }
  }
  const text = `\ufeff${rows.map((row) => row.map(cell).join(";")).join("\r\n")}\r\n`;
  const time = new Date()
    .toLocaleString("sv")
    .replace(" ", "-")
    .replace(/:(..):/, "h$1m");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `saisie-${assignment}-${view.author.replace(/[^\p{L}\d]+/gu, "-")}-${time}.csv`;
  link.click();
  beginTyping();
  showProgress();
  say(`Placez « ${link.download} » dans le dossier des notes, puis relancez hyperplan noter.`);
}

// L'affichage : une seule réponse à la fois est dans la page.

/** @param {string} tag @param {string} text @param {string} [className] */
function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** @param {Node[]} children @param {() => void} action */
function button(children, action) {
  const made = make("button", "");
  made.append(...children);
  made.addEventListener("click", () => {
    action();
    if (document.activeElement?.id !== "author") element("reading").focus({ preventScroll: true });
  });
  return made;
}

/** @param {string} id @param {string} text */
function showText(id, text) {
  Object.assign(element(id), { textContent: text, hidden: !text });
}

function showProgress() {
  const mine = myCopies();
  const done = questions.map((_, index) => mine.filter((c) => isDone(c.answers[index])).length);
  const options = questions.map(({ title, byHand }, index) => {
    const state = byHand || done[index] < mine.length ? `${done[index]}/${mine.length}` : "auto";
    return new Option(`${state} · ${title}`, String(index), false, index === view.question);
  });
  element("question").replaceChildren(...options);
  const toMark = mine
    .flatMap((copy) => copy.answers)
    .filter((a) => a.automatic === null || a.alert);
  const marked = toMark.filter(isDone).length;
  Object.assign(element("progress"), {
    max: toMark.length || 1,
    value: toMark.length ? marked : 1,
  });
  element("count").textContent = `${marked} / ${toMark.length}`;
  element("save").textContent = unsaved() ? `Enregistrer (${unsaved()})` : "Enregistrer";
  const shown = currentCopy();
  const entries = mine.map((copy) => {
    const answer = copy.answers[view.question];
    const points = pointsOf(answer);
    const score = alertOf(answer) ? "!" : points === null ? "" : fr(points);
    const parts = [make("span", nameOf(copy)), make("span", score, "points")];
    const entry = button(parts, () => go({ copy: copy.answers[0].key }));
    entry.className = alertOf(answer) ? "alert" : isDone(answer) ? "done" : "";
    entry.ariaCurrent = copy === shown ? "true" : null;
    entry.tabIndex = copy === shown ? 0 : -1;
    return entry;
  });
  element("copies").replaceChildren(...entries);
}

function showVerdict() {
  const answer = currentAnswer();
  const { note, comment } = verdictOf(answer);
  const ticked = tickedCriteria();
  const criteria = questions[view.question].rubric.map(({ text, points }, index) => {
    const label = Object.assign(make("span", ""), { innerHTML: text });
    const parts = [make("kbd", String(index + 1)), label, make("span", fr(points), "points")];
    const criterion = button(parts, () => toggleCriterion(index + 1));
    criterion.ariaPressed = String(ticked.includes(index + 1));
    return criterion;
  });
  element("rubric").replaceChildren(...criteria);
  if (document.activeElement?.id !== "note" || !view.author) {
    field("note").value = note === null ? "" : fr(note);
    element("note").ariaInvalid = "false";
  }
  field("note").placeholder = answer.automatic === null ? "" : fr(answer.automatic);
  if (field("comment").value !== comment) field("comment").value = comment;
  const author = drafts.get(answer.key)?.author ?? answer.authors;
  const automatic = answer.automatic === null ? "" : "note automatique";
  element("origin").textContent = note === null ? automatic : `par ${author}`;
  element("alert").hidden = !alertOf(answer);
  element("alert-text").textContent = `Attention, ${alertOf(answer)} (${author}).`;
  if (note === null)
    element("alert-text").textContent = `Attention, ${answer.alert} : ${answer.authors}.`;
  element("confirm").hidden = note === null;
  refreshBank();
  const own = linesOf(answer);
  const lines = (banks.get(view.question) ?? []).map((line, index) => {
    const shortcut = index < 9 ? [make("kbd", `Alt ${index + 1}`)] : [];
    const entry = button([...shortcut, make("span", line)], () => toggleComment(line));
    entry.ariaPressed = String(own.includes(line));
    return entry;
  });
  element("bank").replaceChildren(...lines);
}

function showAnswer() {
  const [question, copy, answer] = [questions[view.question], currentCopy(), currentAnswer()];
  if (document.activeElement?.id === "note") element("note").blur();
  const identifier = copy.identifier && `identifiant : ${copy.identifier}`;
  element("name").textContent = nameOf(copy);
  showText(
    "about",
    view.anonymous ? "" : [...copy.members, identifier].filter(Boolean).join(" · "),
  );
  showText("remarks", (view.anonymous ? copy.states : copy.remarks).join("\n"));
  element("statement").innerHTML = question.statement;
  element("answer").innerHTML = answer.html;
  element("context").hidden = !question.follows;
  element("experiment").innerHTML = question.follows ? copy.answers[view.question - 1].html : "";
  element("expected").innerHTML = answer.expected;
  element("model").innerHTML = answer.model || question.model;
  element("maximum").textContent = `/ ${fr(question.points)}`;
  showVerdict();
  showProgress();
  element("reading").scrollTop = 0;
  document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest" });
}

// Le clavier, et le départ.

/** @param {number} step */
const turn = (step) =>
  go({ question: (view.question + step + questions.length) % questions.length });

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  t: giveAll,
  n: () => field("note").select(),
  c: () => element("comment").focus(),
  q: () => turn(1),
  Q: () => turn(-1),
  ArrowRight: () => move(1),
  ArrowLeft: () => move(-1),
  Enter: moveToPending,
};

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function actionOf(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  // La touche, non le caractère : sur un clavier AZERTY, les chiffres demandent Maj.
  const digit = Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1]);
  if (event.ctrlKey || event.metaKey) return event.key === "s" ? save : undefined;
  if (event.key === "Escape" || (event.key === "Enter" && target.id === "author")) {
    return () => element("reading").focus();
  }
  if (event.key === "Enter" && target.id === "note") {
    return target.ariaInvalid === "true" ? undefined : moveToPending;
  }
  if (target.matches("input:not([type=checkbox]), textarea, select")) return undefined;
  if (event.key === "Enter" && target.matches("button, summary")) return undefined;
  if (event.altKey) {
    return digit ? () => toggleComment(banks.get(view.question)?.[digit - 1]) : undefined;
  }
  if (digit >= 0) return () => (digit ? toggleCriterion(digit) : tick([]));
  return SHORTCUTS[event.key];
}

function start() {
  loadDrafts();
  Object.assign(view, recall("vue"));
  if (!questions[view.question]) view.question = 0;
  const shares = [new Option("Toutes les copies", "0/1")];
  for (let parts = 2; parts <= Math.min(6, copies.length); parts++) {
    for (let part = 0; part < parts; part++) {
      shares.push(new Option(`Lot ${part + 1} sur ${parts}`, `${part}/${parts}`));
    }
  }
  if (!shares.some((option) => option.value === view.share)) view.share = "0/1";
  element("share").replaceChildren(...shares);
  field("share").value = view.share;
  field("author").value = view.author;
  field("anonymous").checked = view.anonymous;

  /** @type {[string, string, () => void][]} */
  const handlers = [
    ["question", "change", () => go({ question: Number(field("question").value) })],
    ["share", "change", () => go({ share: field("share").value })],
    ["anonymous", "change", () => go({ anonymous: field("anonymous").checked })],
    [
      "author",
      "input",
      () => remember("vue", Object.assign(view, { author: field("author").value.trim() })),
    ],
    ["note", "focus", beginTyping],
    ["note", "input", typeNote],
    ["comment", "input", () => edit({ comment: field("comment").value })],
    ["full", "click", giveAll],
    ["zero", "click", () => tick([])],
    ["confirm", "click", () => edit({ note: verdictOf(currentAnswer()).note })],
    ["previous", "click", () => move(-1)],
    ["next", "click", () => move(1)],
    ["pending", "click", moveToPending],
    ["save", "click", save],
  ];
  for (const [id, type, handler] of handlers) {
    element(id).addEventListener(type, () => {
      handler();
      if (type === "click" && view.author) element("reading").focus({ preventScroll: true });
    });
  }
  document.addEventListener("keydown", (event) => {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  addEventListener("storage", (event) => {
    if (!event.key?.startsWith(`${PREFIX}v1-`)) return;
    loadDrafts();
    showVerdict();
    showProgress();
  });
  addEventListener("beforeunload", (event) => {
    if (!isRemembered && unsaved()) event.preventDefault();
  });
  showAnswer();
  element(view.author ? "reading" : "author").focus();
}

if (copies.length) start();
else say("Aucune copie n'a été déposée.");
