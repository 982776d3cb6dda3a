// Python, vu de la page : un seul interpréteur, téléchargé à la demande, que l'on peut arrêter.
// Ses fichiers viennent de build/runtime.py.

/**
 * @typedef {{folder: string, checks: string, bytes: number}} Manifest
 * @typedef {{passed: boolean | null, text: string, cause: string, printed: string}} Verdict
 */

export class Stopped extends Error {}

export class Python {
  /** L'interpréteur du site, ou `null` s'il n'en a pas. @param {URL} site */
  static async of(site) {
    if (site.protocol === "file:") return null; // un worker n'y démarre pas
    const home = new URL("python/", site);
    const manifest = await fetch(new URL("manifest.json", home), { cache: "no-cache" })
      .then((response) => response.json())
      .catch(() => null);
    return manifest && new Python(home, manifest);
  }

  /** @param {URL} home @param {Manifest} manifest */
  constructor(home, { folder, checks, bytes }) {
    this.folder = new URL(`${folder}/`, home).href;
    this.checks = new URL(checks, home).href;
    this.bytes = bytes;
    /** Ceux qui suivent le chargement : une fraction, puis `null` quand il a pris fin. */
    this.watchers = /** @type {Set<(fraction: number | null) => void>} */ (new Set());
    /** @type {Worker | undefined} */
    this.worker = undefined;
    /** @type {Promise<unknown> | undefined} */
    this.ready = undefined;
    /** @type {(error: Error) => void} */
    this.abort = () => {};
    this.isBusy = false;
  }

  /** @returns {Promise<typeof import("../../python/editor.js")>} */
  editor() {
    return import(`${this.folder}editor.js`);
  }

  /** @param {number | null} fraction */
  #report(fraction) {
    for (const watcher of this.watchers) watcher(fraction);
  }

  /** @param {object} message @returns {Promise<any>} */
  #ask(message) {
    const worker = (this.worker ??= new Worker(`${this.folder}worker.js`, { type: "module" }));
    return new Promise((resolve, reject) => {
      this.abort = reject;
      worker.onerror = (event) => this.stop(new Error(event.message ?? "fichier inaccessible"));
      worker.onmessage = ({ data }) => {
        if ("loaded" in data) this.#report(data.loaded / this.bytes);
        else if ("failure" in data) this.stop(new Error(data.failure));
        else resolve(data.result);
      };
      worker.postMessage(message);
    });
  }

  start() {
    if (!this.ready) this.#report(0);
    return (this.ready ??= this.#ask({ checks: this.checks }).finally(() => this.#report(null)));
  }

  /** @param {string} task @param {string} source @param {boolean} checking @returns {Promise<Verdict>} */
  async run(task, source, checking) {
    this.isBusy = true;
    try {
      await this.start();
      return await this.#ask({ task, source, checking });
    } finally {
      this.isBusy = false;
    }
  }

  /** Détruit l'interpréteur ; le prochain calcul en relance un. @param {Error} reason */
  stop(reason = new Stopped()) {
    this.worker?.terminate();
    this.worker = this.ready = undefined;
    this.abort(reason);
  }
}
