// Une fonction à écrire dans la page.

import { button, make } from "#site/dom.js";
import { watchDraft } from "#site/progress.js";
import { Python, Stopped } from "#site/python.js";

/** @typedef {import("#site/frame.js").Frame} Frame */

const HELP = "Maj + Entrée vérifie. Tab indente ; Échap, puis Tab, quitte l'éditeur.";
const UNSAVED = "Ce navigateur refuse de garder votre code : copiez-le avant de quitter la page.";
const loader = /** @type {HTMLScriptElement} */ (
  document.querySelector("script[src*='modules.js']")
);
const site = new URL("..", loader.src);
/** @type {Promise<Python | null> | undefined} */
let shared;

/** @param {Frame} frame */
export async function askCode(frame) {
  const python = await (shared ??= Python.of(site));
  const bar = make("div", { className: "bar" });
  frame.key.before(bar, frame.verdict);
  if (!python) {
    // Le bouton de la page sait télécharger le carnet, même depuis file://.
    const download = /** @type {HTMLElement} */ (document.querySelector("a[href*='carnets/']"));
    const text = "Cette fonction s'écrit et se vérifie dans le carnet du chapitre.";
    bar.append(
      make("span", {}, text),
      button("Télécharger le carnet", () => download.click()),
    );
    return;
  }
  const open = async () => {
    start.disabled = true;
    try {
      await mount(frame, python, bar);
    } catch {
      start.disabled = false;
      frame.say(
        "L'éditeur n'a pas pu être téléchargé. Vérifiez la connexion, et rechargez la page.",
      );
    }
  };
  const start = button(frame.draft ? "Reprendre mon code" : "Écrire le code ici", open, "main");
  const size = `Python se télécharge une fois, depuis ce site (${Math.round(python.bytes / 1e6)} Mo).`;
  bar.append(start, make("span", { className: "aside" }, size));
}

/** Remplace le code de départ par un éditeur. @param {Frame} frame @param {Python} python @param {HTMLElement} bar */
async function mount(frame, python, bar) {
  const { id, task, starter } = frame.data;
  const { openEditor } = await python.editor();
  const saved = () => (typeof frame.draft === "string" ? frame.draft : starter);
  const help = make("p", { className: "aside", id: `${frame.box.id}-help` }, HELP);
  const host = make("div", { className: "editor" });
  frame.find(".starter").replaceChildren(host, help);
  const editor = openEditor(host, saved(), {
    label: "Votre code Python",
    help: help.id,
    onChange: (text) => (help.textContent = frame.keep(text) ? HELP : UNSAVED),
    onCheck: () => run(true),
  });
  watchDraft(id, () => saved() === editor.read() || editor.write(saved()));

  /** @param {unknown} error */
  function explain(error) {
    if (error instanceof Stopped) return frame.say("Arrêté. Une boucle ne finit-elle jamais ?");
    const text = "Python s'est interrompu. Votre code est gardé : réessayez, ou ouvrez le carnet.";
    frame.say(text, make("pre", {}, String(error).slice(-400)));
  }

  /** @param {boolean} checking */
  async function run(checking) {
    if (!stop.hidden) return;
    if (python.isBusy) return frame.say("Un autre exercice calcule : arrêtez-le d'abord.");
    const source = editor.read();
    stop.hidden = false;
    frame.say("Calcul en cours…");
    try {
      const { passed, text, cause, printed } = await python.run(task, source, checking);
      const parts = [
        make(text.includes("\n") ? "pre" : "span", {}, text),
        cause && make("details", {}, make("summary", {}, "Voir la cause"), make("p", {}, cause)),
        printed && make("pre", { className: "printed" }, printed),
      ];
      if (passed === null) frame.say(...parts);
      else frame.conclude(passed, source, ...parts);
    } catch (error) {
      explain(error);
    }
    if (document.activeElement === stop) editor.focus();
    stop.hidden = true;
  }

  function reset() {
    editor.write(starter);
    frame.say("Le code de départ est rétabli. Ctrl + Z, dans l'éditeur, rend le vôtre.");
  }

  const stop = Object.assign(
    button("Arrêter", () => python.stop(), "stop"),
    { hidden: true },
  );
  const meter = make("progress");
  const stage = make("span");
  const loading = make("label", { className: "loading aside", hidden: true }, meter, stage);
  python.watchers.add((fraction) => {
    loading.hidden = fraction === null;
    const isFetched = (fraction ?? 0) >= 1;
    stage.textContent = isFetched ? "Démarrage de Python…" : "Téléchargement de Python…";
    if (isFetched) meter.removeAttribute("value");
    else meter.value = fraction ?? 0;
  });
  bar.replaceChildren(
    button("Vérifier", () => run(true), "main"),
    button("Exécuter", () => run(false)),
    button("Recommencer", reset),
    stop,
    loading,
  );
  editor.focus();
  python.start().catch(explain);
}
