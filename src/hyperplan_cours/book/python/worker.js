// Python, dans un fil à part : la page reste vivante, et peut arrêter une boucle sans fin.
// Premier message : {checks}, l'adresse du vérificateur. Les suivants : {task, source, checking}.

import { loadPyodide } from "pyodide";

// Pyodide ne dit pas où en est son téléchargement : on compte les octets au passage.
const plainFetch = fetch;
let loaded = 0;
/** @param {RequestInfo | URL} address @param {RequestInit} [options] */
globalThis.fetch = async (address, options) => {
  const response = await plainFetch(address, options);
  if (!response.ok || !response.body) throw new Error(`${address} : ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, output) {
      postMessage({ loaded: (loaded += chunk.length) });
      output.enqueue(chunk);
    },
  });
  // Tous les hébergeurs ne connaissent pas ce type, que le navigateur exige de WebAssembly.
  const headers = { "Content-Type": "application/wasm" };
  return new Response(response.body.pipeThrough(counter), { headers });
};

/** @param {string} checks */
async function start(checks) {
  const here = new URL(".", location.href).href;
  const read = async (/** @type {string} */ address) => (await fetch(address)).arrayBuffer();
  const { default: createPyodideModule } = await import(`${here}pyodide.asm.js`);
  const [pyodide, ...archives] = await Promise.all([
    loadPyodide({ indexURL: here, createPyodideModule }),
    read(`${here}numpy.zip`),
    read(checks),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  pyodide.setStdin({ error: true });
  // Au premier tirage, NumPy charge encore plusieurs modules : autant le faire sous la barre.
  pyodide.runPython("import numpy.random");
  return pyodide.pyimport("hyperplan_cours.exercises.code").answer_page;
}

/** @type {(task: string, source: string, checking: boolean) => string} */
let answer;

addEventListener("unhandledrejection", ({ reason }) => postMessage({ failure: String(reason) }));
addEventListener("message", async ({ data }) => {
  try {
    if (data.checks) answer = await start(data.checks);
    const result = data.checks ? null : JSON.parse(answer(data.task, data.source, data.checking));
    postMessage({ result });
  } catch (error) {
    postMessage({ failure: String(error) });
  }
});
