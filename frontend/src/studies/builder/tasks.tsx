// The editors of what people are shown: referents, gestures, and how they answer.
import { useRef, useState } from "preact/hooks";
import { api, explain } from "../../shell/api";
import { toast } from "../../shell/toast";
import {
  type BuilderData,
  type Design,
  freeName,
  newReferent,
  type Referent,
  rightAnswers,
  type Shown,
  withoutBlanks,
} from "./design";
import { counts, type Editing, Labelled, Select, Text, Tick, Ticks } from "./fields";
import { type Cursor, ItemList } from "./item-list";

export interface SectionProps extends Editing<Design>, Cursor {
  data: BuilderData;
}

function MediaFields({ data, ...editing }: Editing<Shown> & { data: BuilderData }) {
  const [isUploading, setUploading] = useState(false);
  const latest = useRef(editing); // other fields may change while the file is on its way
  latest.current = editing;
  const root = useRef<HTMLDivElement>(null);

  async function upload(field: HTMLInputElement) {
    const file = field.files?.[0];
    if (!file) return;
    const body = new FormData();
    body.set("file", file);
    setUploading(true);
    try {
      const { name } = await api<{ name: string }>("POST", `/api/studies/${data.id}/media/`, body);
      if (root.current) latest.current.set({ media: name, alt: "" });
      else toast(`${file.name} was not added, since its item was closed meanwhile.`, "warning");
    } catch (error) {
      toast(explain(error), "error");
    }
    field.value = "";
    setUploading(false);
  }

  return (
    <div class="stack" ref={root}>
      <Labelled label="Picture or video" help="PNG, JPEG, GIF, WebP, SVG, MP4 or WebM, up to 50 MB.">
        {(attributes) => (
          <div class="row">
            <input
              {...attributes}
              type="file"
              accept="image/*,video/*"
              onChange={(event) => upload(event.currentTarget)}
            />
            <span role="status">{isUploading && "Uploading…"}</span>
            {editing.of.media && (
              <button type="button" class="small" onClick={() => editing.set({ media: "", alt: "" })}>
                Remove the present one
              </button>
            )}
          </div>
        )}
      </Labelled>
      {editing.of.media && <Text {...editing} name="alt" label="What it shows" help="For people who cannot see it." />}
    </div>
  );
}

function PastedList({ of, set }: Editing<Design>) {
  const [list, setList] = useState({ text: "" });
  function add() {
    const rows = withoutBlanks(list.text.split("\n")).map((line) => line.split("\t"));
    const added = rows.map(([name = "", category = "", description = ""]) => ({
      ...newReferent(name),
      category,
      description,
    }));
    set({ referents: [...of.referents, ...added] });
    setList({ text: "" });
  }
  return (
    <details>
      <summary>Add several at once</summary>
      <div class="stack tight">
        <Text
          of={list}
          set={(changes) => setList({ ...list, ...changes })}
          name="text"
          rows={5}
          label="One referent on each line"
          help="From a spreadsheet, you can paste three columns: name, category and description."
        />
        <button type="button" class="add" onClick={add}>
          Add these
        </button>
      </div>
    </details>
  );
}

export function Referents({ of, set, data, ...cursor }: SectionProps) {
  const isIdentification = of.gestures.length > 0;
  function replace(referents: Referent[]) {
    // Right answers follow a referent that moves, stay with one that is edited, and go with one that is removed.
    const follow = (before: number) => {
      const after = referents.indexOf(of.referents[before] as Referent);
      return after >= 0 ? after : referents.length === of.referents.length ? before : [];
    };
    set({ referents, gestures: of.gestures.map((each) => ({ ...each, referents: each.referents.flatMap(follow) })) });
  }
  return (
    <>
      <ItemList
        {...cursor}
        noun="referent"
        items={of.referents}
        replace={replace}
        create={() => newReferent(freeName("Referent", of.referents))}
        title={(referent) => referent.name}
        note={(referent) => referent.category}
      >
        {(editing) => (
          <>
            <Text {...editing} name="name" label="Name" />
            {!isIdentification && (
              <>
                <Text {...editing} name="description" label="Description" rows={2} />
                <MediaFields {...editing} data={data} />
                <div class="pair">
                  <Text
                    {...editing}
                    name="category"
                    label="Category"
                    help="Its referents never share a gesture in the final set."
                    known={of.referents.map((each) => each.category)}
                  />
                  <Text
                    {...editing}
                    name="pair"
                    label="Pair"
                    help="Give opposites, such as on and off, the same word."
                    known={of.referents.map((each) => each.pair)}
                  />
                  <Select
                    {...editing}
                    name="action"
                    label="Kind of action"
                    help="For comparing the valence of gestures."
                    options={[
                      ["", "Neither"],
                      ["starting", "It starts something"],
                      ["ending", "It ends something"],
                    ]}
                  />
                  <Select
                    {...editing}
                    name="proposals"
                    label="Proposals"
                    options={[[null, "As for the others"], ...counts(1, 5)]}
                  />
                </div>
              </>
            )}
          </>
        )}
      </ItemList>
      <PastedList of={of} set={set} />
    </>
  );
}

export function Gestures({ of, set, data, ...cursor }: SectionProps) {
  return (
    <>
      <Text of={of} set={set} name="prompt" label="The question" />
      <ItemList
        {...cursor}
        noun="gesture"
        items={of.gestures}
        replace={(gestures) => gestures.length && set({ gestures })}
        create={() => ({ description: "New gesture", media: "", alt: "", referents: [] })}
        title={(gesture) => gesture.description}
        note={(gesture) => rightAnswers(of, gesture).join(", ")}
      >
        {(editing) => (
          <>
            <Text {...editing} name="description" label="How the gesture is made" />
            <MediaFields {...editing} data={data} />
            <Ticks
              label="Right answers"
              options={of.referents.map(({ name }) => name)}
              chosen={editing.of.referents}
              choose={(referents) => editing.set({ referents })}
            />
          </>
        )}
      </ItemList>
    </>
  );
}

const ORDER_HELP = {
  fixed: "Everyone gets the order of the list, so practice and tiredness always affect the same ones.",
  random: "Each person gets a shuffle of their own.",
  latin: "Each comes in every place, and after every other, equally often. A dropout's order is given out again.",
};

export function Order({ of, set }: SectionProps) {
  const blocks = of.referents.map(({ pair }, place) => (of.pairs_together && pair) || place);
  const size = of.gestures.length || new Set(blocks).size;
  const round =
    of.order === "latin" && size > 1 ? ` It is balanced with every ${size % 2 ? 2 * size : size} people.` : "";
  return (
    <>
      <Select
        of={of}
        set={set}
        name="order"
        label="Order"
        help={ORDER_HELP[of.order] + round}
        options={[
          ["latin", "Balanced Latin square"],
          ["random", "Random"],
          ["fixed", "Fixed"],
        ]}
      />
      {!of.gestures.length && <Tick of={of} set={set} name="pairs_together" label="Keep each pair together" />}
    </>
  );
}

export function Proposals({ of, set }: SectionProps) {
  const design = { of, set };
  return (
    <>
      <Text {...design} name="prompt" label="The question" />
      <Text {...design} name="hint" label="A hint below it" />
      <div class="pair">
        <Select
          of={of}
          set={({ min_proposals = 1 }) =>
            set({ min_proposals, max_proposals: Math.max(min_proposals, of.max_proposals) })
          }
          name="min_proposals"
          label="Fewest for a referent"
          options={counts(1, 5)}
        />
        <Select {...design} name="max_proposals" label="Most for a referent" options={counts(of.min_proposals, 5)} />
      </div>
      <Select
        {...design}
        name="expects"
        label="Nudge an answer that is not"
        help="A person can always keep their answer. An empty one is nudged in any language, the others only in English."
        options={[
          ["face", "A movement of the face, head or eyes"],
          ["movement", "A movement of any part of the body"],
          ["anything", "An answer at all, as for voice commands"],
        ]}
      />
    </>
  );
}

export function Ratings({ of, set, data: _, ...cursor }: SectionProps) {
  const scale = {
    question: "This gesture is easy to remember.",
    low: "Strongly disagree",
    high: "Strongly agree",
    points: 7,
  };
  return (
    <ItemList
      {...cursor}
      noun="rating"
      items={of.ratings}
      replace={(ratings) => set({ ratings })}
      create={() => ({ name: freeName("rating", of.ratings), ...scale })}
      title={(rating) => rating.question}
      note={(rating) => `1–${rating.points}`}
    >
      {(editing) => (
        <>
          <Text {...editing} name="question" label="Statement or question" />
          <div class="pair">
            <Text {...editing} name="low" label="The low end" />
            <Text {...editing} name="high" label="The high end" />
            <Select {...editing} name="points" label="Points" options={counts(2, 11)} />
            <Text {...editing} name="name" label="Name in the results" />
          </div>
        </>
      )}
    </ItemList>
  );
}
