import { render } from "preact";
import type { Column, Found } from "./study-table";
import { busy, changeColumns, choose, error, name, preview, refresh, setup, splitTitle, store } from "./study-table";

function ColumnRow({ column, at, columns }: { column: Column; at: number; columns: Column[] }) {
  const has = (role: string) => columns.some((other) => other.role === role);
  const isWide = !(has("participant") && has("referent"));
  const { kind } = splitTitle(column.title);
  const siblings = columns.filter((other) => splitTitle(other.title).kind === kind);
  const canSpread = !/^Column \d+$/.test(column.title) && siblings.some((other) => other.role !== column.role);
  const change = (part: Partial<Column>) => changeColumns((_, place) => (place === at ? part : {}));
  // A proposal's column and its code's column stay together.
  const rename = (owner: string) =>
    changeColumns((other, place) =>
      place === at || (column.owner && other.owner === column.owner && other.role !== column.role) ? { owner } : {},
    );
  const spread = () =>
    changeColumns((other) =>
      siblings.includes(other) ? { role: column.role, owner: splitTitle(other.title).owner } : {},
    );
  return (
    <tr>
      <th scope="row">{column.title}</th>
      <td>
        <div class="row">
          <select
            aria-label={`What ${column.title} holds`}
            value={column.role}
            onChange={(event) => change({ role: event.currentTarget.value })}
          >
            {setup.roles.map(([role, title]) => (
              <option key={role} value={role}>
                {title}
              </option>
            ))}
          </select>
          {isWide && ["proposal", "code", "rating"].includes(column.role) && (
            <>
              <span class="muted">{has("referent") ? "by" : "for"}</span>
              <input
                aria-label={`${has("referent") ? "Participant" : "Referent"} of ${column.title}`}
                placeholder={has("referent") ? "Whose?" : "For which referent?"}
                maxLength={200}
                defaultValue={column.owner}
                key={column.owner}
                onChange={(event) => rename(event.currentTarget.value)}
              />
            </>
          )}
          {canSpread && (
            <button type="button" class="small" onClick={spread}>
              Same for all {siblings.length}
            </button>
          )}
        </div>
      </td>
      <td class="samples">{column.samples.filter(Boolean).join(" · ")}</td>
    </tr>
  );
}

function Summary({ found }: { found: Found }) {
  const counts = {
    Participants: found.participants,
    Referents: found.referents.length,
    Proposals: found.proposals,
    "Already coded": found.coded,
  };
  return (
    <>
      <dl class="stats">
        {Object.entries(counts).map(([title, count]) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>{count.toLocaleString("en")}</dd>
          </div>
        ))}
      </dl>
      {found.lookalikes.length > 0 && (
        <p class="notice warning">
          Codes that differ only in letter case stay apart:{" "}
          {found.lookalikes.map((codes) => codes.join(" and ")).join("; ")}. You can merge them in the codebook.
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: on a phone it scrolls, and the keyboard must reach it */}
      <div class="table sheet" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {["Participant", "Referent", "Proposal", "Code"].map((title) => (
                <th key={title} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {found.rows.map((row, at) => (
              <tr key={at}>
                {row.map((cell, place) => (
                  <td key={place}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

function Import() {
  const shown = preview.value;
  return (
    <>
      <div class="card field">
        <label for="table">Table</label>
        <input
          id="table"
          type="file"
          accept=".csv,.tsv,.txt,.xlsx,.xls,.ods"
          onChange={(event) => choose(event.currentTarget.files?.[0])}
        />
        <p class="help">CSV or XLSX, up to 50 MB. Nothing is stored until you have checked the preview.</p>
      </div>
      {error.value && (
        <p class="notice error" role="alert">
          {error.value}
        </p>
      )}
      {busy.value && !shown && <progress aria-label="Reading the table" />}
      {shown && (
        <>
          <section class="card stack">
            <h2>What each column holds</h2>
            <label class="check">
              <input
                type="checkbox"
                checked={shown.has_header}
                onChange={(event) => refresh(event.currentTarget.checked)}
              />
              The first row names the columns
            </label>
            <div class="table mapping">
              <table>
                <thead>
                  <tr>
                    <th scope="col">Column</th>
                    <th scope="col">Holds</th>
                    <th scope="col">Some values</th>
                  </tr>
                </thead>
                <tbody>
                  {shown.columns.map((column, at) => (
                    <ColumnRow key={at} column={column} at={at} columns={shown.columns} />
                  ))}
                </tbody>
              </table>
            </div>
          </section>
          <section class="card stack" aria-live="polite">
            <h2>What will be imported</h2>
            {shown.found ? <Summary found={shown.found} /> : <p class="notice warning">{shown.problem}</p>}
            <div class="row end">
              <div class="field">
                <label for="name">Name of the study</label>
                <input
                  id="name"
                  maxLength={200}
                  value={name}
                  onInput={(event) => {
                    name.value = event.currentTarget.value;
                  }}
                />
              </div>
              <button type="button" class="primary" disabled={busy.value || !shown.found} onClick={store}>
                {busy.value ? "Working…" : "Import"}
              </button>
            </div>
          </section>
        </>
      )}
    </>
  );
}

render(<Import />, document.getElementById("study-table") as HTMLElement);
