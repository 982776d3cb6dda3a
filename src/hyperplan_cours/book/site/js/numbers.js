// Lit des nombres comme on les écrit au tableau : 0,25 ; 1/3 ; ln 4 ; 2√2 ; 10⁻³ ; (1 ; −2).

/** Une saisie illisible. Son message s'adresse au lecteur. */
export class Unreadable extends Error {}

/** @type {Map<string, (x: number) => number>} */
const FUNCTIONS = new Map([
  ["ln", Math.log],
  ["log", Math.log],
  ["exp", Math.exp],
  ["√", Math.sqrt],
  ["sqrt", Math.sqrt],
  ["racine", Math.sqrt],
]);
const CONSTANTS = new Map([
  ["e", Math.E],
  ["pi", Math.PI],
  ["π", Math.PI],
  ["∞", Infinity],
  ["inf", Infinity],
  ["infini", Infinity],
]);
const LONGEST = 300;
const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z]+|\S/g;

/** @param {string} text */
const tidy = (text) =>
  text
    .replace(/[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+/g, "^($&)")
    .replace(/[¼-¾⅐-⅞]/g, "($&)")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[−–]/g, "-")
    .replace(/\*\*/g, "^")
    .replace(/[×·⋅]|\bx\b/g, "*")
    .replace(/[÷⁄]/g, "/")
    .replace(/[[{]/g, "(")
    .replace(/[\]}]/g, ")");

/** La valeur d'une expression, par descente récursive. @param {string} text */
function evaluate(text) {
  const digits = text.replace(/(?<=\d) (?=\d{3}(?!\d))/g, "").replace(/(?<=\d),(?=\d)/g, ".");
  const tokens = [...(digits.match(TOKEN) ?? [])];
  const take = (/** @type {string} */ sign) => tokens[0] === sign && tokens.shift();
  const isWord = () => FUNCTIONS.has(tokens[0]) || CONSTANTS.has(tokens[0]);
  const stop = () =>
    new Unreadable(
      tokens.length
        ? `Je ne sais pas lire « ${tokens[0]} » ici.`
        : "L'expression est incomplète : il manque un nombre ou une parenthèse.",
    );

  /** @returns {number} */
  function sum() {
    let value = product();
    for (;;) {
      if (take("+")) value += product();
      else if (take("-")) value -= product();
      else return value;
    }
  }
  function product() {
    let value = signed();
    for (let divided = false; ;) {
      if (take("/")) [value, divided] = [value / signed(), true];
      else if (take("*")) [value, divided] = [value * signed(), false];
      else if (tokens[0] !== "(" && !isWord()) return value;
      else if (divided) throw new Unreadable("Où finit le dénominateur ? Mettez des parenthèses.");
      else value *= power();
    }
  }
  /** @returns {number} */
  function signed() {
    return take("-") ? -signed() : take("+") ? signed() : power();
  }
  /** @returns {number} */
  function power() {
    const base = atom();
    return take("^") ? base ** signed() : take("%") ? base / 100 : base;
  }
  /** @returns {number} */
  function atom() {
    if (take("(")) {
      const value = sum();
      if (!take(")")) throw stop();
      return value;
    }
    if (!isWord() && !/^\.?\d/.test(tokens[0] ?? "")) throw stop();
    const token = tokens.shift() ?? "";
    const apply = FUNCTIONS.get(token);
    if (apply) return apply(tokens[0] === "(" ? atom() : signed());
    return CONSTANTS.get(token) ?? Number(token);
  }

  const value = sum();
  if (tokens.length) throw stop();
  if (Number.isNaN(value)) throw new Unreadable("Cette expression n'a pas de valeur réelle.");
  return value;
}

/** Les nombres d'une saisie, quand on en attend `count`. @param {string} typed */
export function readNumbers(typed, count = 1) {
  if (typed.length > LONGEST) throw new Unreadable(`Pas plus de ${LONGEST} signes.`);
  const text = tidy(typed).trim();
  if (!text) throw new Unreadable("Écrivez d'abord votre réponse.");
  /** @param {RegExp} separator */
  const split = (separator) =>
    text.split(separator).map((part) => {
      // Les parenthèses qui entourent un vecteur restent seules dans son premier et dernier terme.
      const extra = part.split("(").length - part.split(")").length;
      const lone = extra > 0 ? `^(\\s*\\(){${extra}}` : `(\\)\\s*){${-extra}}$`;
      return evaluate(part.replace(new RegExp(lone), ""));
    });
  if (text.includes(";")) return split(/;/);
  if (count === 1) return [evaluate(text)];
  // Sans point-virgule, on ne retient qu'un découpage qui donne le bon compte.
  for (const separator of [/,\s+|(?<!\d),|,(?!\d)/, /,/, /(?<![(,])\s+(?!\))/]) {
    if (text.split(separator).length === count) return split(separator);
  }
  throw new Unreadable(`Il faut ${count} nombres, séparés par des points-virgules.`);
}

/** @param {number[]} numbers */
export const writeNumbers = (numbers) =>
  numbers
    .map((x) => x.toLocaleString("fr", { maximumSignificantDigits: 7 }).replace("-", "−"))
    .join(" ; ");
