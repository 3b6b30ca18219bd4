import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, explain, pageData } from "../../shell/api";
import { type BuilderData, type Design, type Saved, toEditable, toStored } from "./design";
import { LivePreview } from "./live-preview";
import { listSections } from "./sections";
import "./builder.css";

const open = (saved: Saved) => ({ ...saved, design: toEditable(saved.design) });

function Builder({ data }: { data: BuilderData }) {
  const [saved, setSaved] = useState(() => open(data));
  const [history, setHistory] = useState([saved.design]);
  const [opened, setOpened] = useState({ section: data.design.gestures.length ? "Gestures" : "Referents", item: -1 });
  const [corrects, setCorrects] = useState(false);
  const [problem, setProblem] = useState("");
  const [isSaving, setSaving] = useState(false);
  const lastEdit = useRef(0);
  const design = history.at(-1) as Design;
  const isChanged = design !== saved.design;

  function set(changes: Partial<Design>) {
    // A burst of typing is undone as one.
    const isBurst = performance.now() - lastEdit.current < 700 && document.activeElement?.tagName !== "BUTTON";
    lastEdit.current = performance.now();
    setHistory((before) => {
      const kept = isBurst && before.length > 1 ? before.slice(0, -1) : before;
      return [...kept, { ...(before.at(-1) as Design), ...changes }];
    });
  }

  async function save() {
    if (isSaving || !isChanged) return;
    setSaving(true);
    try {
      const change = { design: toStored(design), revision: saved.revision, corrects };
      const next = open(await api<Saved>("PUT", `/api/studies/${data.id}/design/`, change));
      setSaved(next);
      setHistory((before) => (before.at(-1) === design ? [next.design] : before));
      setCorrects(false);
      setProblem("");
    } catch (error) {
      setProblem(`Not saved. ${explain(error)}`);
    }
    setSaving(false);
  }

  // Not useEffect, which runs a frame later: a key pressed in that frame would save the design from before.
  useLayoutEffect(() => {
    const stop = new AbortController();
    addEventListener("beforeunload", (event) => isChanged && data.canEdit && event.preventDefault(), stop);
    addEventListener(
      "keydown",
      (event) => {
        if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !data.canEdit) return;
        event.preventDefault();
        void save();
      },
      stop,
    );
    return () => stop.abort();
  });

  const sections = listSections(design);
  const current = sections.find(({ title }) => title === opened.section);
  return (
    <div class="builder">
      <div class="stack">
        {data.canEdit ? (
          <div class="save-bar stack tight">
            <div class="row">
              <button type="button" class="primary" disabled={!isChanged} aria-busy={isSaving} onClick={save}>
                Save
              </button>
              <button type="button" disabled={history.length < 2} onClick={() => setHistory(history.slice(0, -1))}>
                Undo
              </button>
              <span role="status" class={isChanged ? "badge warn" : "muted"}>
                {isChanged ? "Not saved yet" : `Saved as version ${saved.version}`}
              </span>
            </div>
            {isChanged && data.isRunning && (
              <>
                <p class="help">
                  People who have started stay on their version. If there are any, a referent, rating or question that
                  you reword starts afresh beside the old one.
                </p>
                <label class="check">
                  <input type="checkbox" checked={corrects} onChange={() => setCorrects(!corrects)} />
                  These edits only correct the wording, so keep old and new answers together
                </label>
              </>
            )}
            <div role="alert">{problem && <p class="notice error">{problem}</p>}</div>
          </div>
        ) : (
          <p class="notice">You can look and try things out. Saving needs the editor role.</p>
        )}
        <div class="sections">
          {sections.map(({ title, summary, Editor }) => (
            <section key={title}>
              <h2>
                <button
                  type="button"
                  aria-expanded={title === opened.section}
                  onClick={() => setOpened({ section: title === opened.section ? "" : title, item: -1 })}
                >
                  <span>{title}</span> <span class="help">{summary}</span>
                </button>
              </h2>
              {title === opened.section && (
                <div class="stack">
                  <Editor
                    of={design}
                    set={set}
                    data={data}
                    item={opened.item}
                    open={(item) => setOpened({ section: title, item })}
                  />
                </div>
              )}
            </section>
          ))}
        </div>
      </div>
      <LivePreview
        study={data.id}
        design={design}
        section={current?.shows ?? "consent"}
        item={current?.followsItem ? Math.max(0, opened.item) : 0}
      />
    </div>
  );
}

render(<Builder data={pageData<BuilderData>("builder-data")} />, document.getElementById("builder") as HTMLElement);
