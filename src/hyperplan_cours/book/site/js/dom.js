// Fabriquer et trouver les éléments d'une page.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text @param {() => void} onclick */
export const button = (text, onclick, className = "") =>
  make("button", { type: "button", onclick, className }, text);

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} parent @returns {T[]}
 */
export const select = (selector, parent = document) =>
  Array.from(parent.querySelectorAll(selector));

/** L'adresse de la racine du site. */
export const siteRoot = () =>
  new URL(
    "..",
    /** @type {HTMLScriptElement} */ (select("script[src*='_static/modules.js']")[0]).src,
  ).href;

/** Depuis file://, un script est tout ce qu'une page peut lire. @param {string} src */
export const runScript = (src) =>
  new Promise((onload, onerror) => document.head.append(make("script", { src, onload, onerror })));

/** @param {string} download le nom du fichier @param {string} text @param {string} type */
export function saveFile(download, text, type) {
  make("a", { href: URL.createObjectURL(new Blob([text], { type })), download }).click();
}
