// Loaded on demand: it is larger than the rest of the page.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import {
  Decoration,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import type { TableDiagnostic } from '../../http/api-types.js';

/** Only for colour. The compiler says what is right. */
const tokens = new MatchDecorator({
  regexp: /^(\s*\*.*)|('[^']*')|\w+(?=\s*\()/g,
  decoration: ([, comment, quoted]) =>
    Decoration.mark({ class: comment ? 'muted' : quoted ? 'code-value' : 'code-name' }),
});

const colours = ViewPlugin.define(
  (view) => ({
    marks: tokens.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = tokens.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

type EditorSpan = Pick<TableDiagnostic, 'line' | 'column' | 'length'>;

export class Editor {
  readonly #view: EditorView;

  constructor(parent: HTMLElement, doc: string, onChange: (text: string) => void) {
    const extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      colours,
      // Tab is left to the browser, so that the keyboard can leave the editor.
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'Rules table', tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent, doc, extensions });
  }

  show(diagnostics: TableDiagnostic[]): void {
    const marks = diagnostics.map((each) => ({ ...this.#span(each), severity: each.severity, message: each.message }));
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  select(place: EditorSpan): void {
    const { from, to } = this.#span(place);
    this.#view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.#view.focus();
  }

  /** Without a place, it replaces the whole table. Either can be undone. */
  replace(insert: string, place?: EditorSpan): void {
    const span = place ? this.#span(place) : { from: 0, to: this.#view.state.doc.length };
    this.#view.dispatch({ changes: { ...span, insert } });
    this.#view.focus();
  }

  destroy(): void {
    this.#view.destroy();
  }

  #span({ line, column, length }: EditorSpan) {
    const { doc } = this.#view.state;
    const { from, to } = doc.line(Math.max(1, Math.min(doc.lines, line)));
    const start = Math.min(to, from + column - 1);
    return { from: start, to: Math.min(to, start + length) };
  }
}
