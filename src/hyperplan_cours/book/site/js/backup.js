// Les progrès dans un fichier, pour changer de navigateur. Importer ajoute, et ne retire rien.

import {
  attempts,
  drafts,
  isAttempt,
  merge,
  mergeTallies,
  readDraft,
  saveDraft,
  tallies,
} from "#site/progress.js";

const FORMAT = "marges-et-garanties/progres";
const VERSION = 1;
const LARGEST = 5e6; // octets : un navigateur n'en garde pas plus

/** Un fichier refusé. Son message s'adresse au lecteur. */
export class BadFile extends Error {}

export const exportProgress = () =>
  JSON.stringify({
    format: FORMAT,
    version: VERSION,
    attempts: attempts(),
    tallies: tallies(),
    drafts: drafts(),
  });

/** Tout est contrôlé avant la première écriture. @param {Blob} file @returns {Promise<number>} les essais nouveaux */
export async function importProgress(file) {
  if (file.size > LARGEST)
    throw new BadFile("Ce fichier dépasse 5 Mo : ce n'est pas un fichier de progrès.");
  let content;
  try {
    content = JSON.parse(await file.text());
  } catch {
    throw new BadFile("Ce fichier est incomplet, ou ne vient pas du bouton « Exporter ».");
  }
  if (content?.format !== FORMAT)
    throw new BadFile("Ce fichier ne vient pas du bouton « Exporter ».");
  if (content.version > VERSION)
    throw new BadFile("Ce fichier vient d'une version plus récente du livre.");
  if (!Array.isArray(content.attempts) || !content.attempts.every(isAttempt)) {
    throw new BadFile("Ce fichier est abîmé : certains de ses essais sont illisibles.");
  }
  const before = attempts().length;
  for (const [id, draft] of Object.entries(content.drafts ?? {})) {
    if (readDraft(id) === null) saveDraft(id, draft);
  }
  mergeTallies(content.tallies);
  merge(content.attempts);
  return attempts().length - before;
}
