// L'éditeur de code. esbuild l'assemble avec CodeMirror à la construction du livre.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/**
 * @param {HTMLElement} parent @param {string} doc
 * @param {{label: string, help: string, onChange: (text: string) => void, onCheck: () => void}} options
 */
export function openEditor(parent, doc, { label, help, onChange, onCheck }) {
  const check = () => {
    onCheck();
    return true;
  };
  const view = new EditorView({
    parent,
    doc,
    extensions: [
      keymap.of([
        { key: "Mod-Enter", run: check },
        { key: "Shift-Enter", run: check },
        indentWithTab,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      pythonLanguage,
      indentUnit.of("    "),
      indentOnInput(),
      history(),
      lineNumbers(),
      bracketMatching(),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": help }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
    ],
  });
  return {
    read: () => view.state.doc.toString(),
    write: (/** @type {string} */ insert) =>
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    /** Place le curseur sur ce qui reste à écrire. */
    focus() {
      const blank = "raise NotImplementedError";
      const anchor = view.state.doc.toString().lastIndexOf(blank);
      if (anchor >= 0) view.dispatch({ selection: { anchor, head: anchor + blank.length } });
      view.focus();
    },
  };
}
