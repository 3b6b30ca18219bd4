import type { ComponentChildren } from "preact";
import { count } from "../../shell/wording";
import type { Design } from "./design";
import { Labelled, Text, Tick } from "./fields";
import { Checks, Questions, Quiz } from "./questions";
import { Gestures, Order, Proposals, Ratings, Referents, type SectionProps } from "./tasks";

export interface Section {
  title: string;
  /** The page that the preview opens. */
  shows: string;
  /** Whether the preview goes on to the unfolded item. */
  followsItem?: boolean;
  summary: string;
  Editor(props: SectionProps): ComponentChildren;
}

const MARKDOWN = "Markdown works: **bold**, lists, links and tables.";
const ORDERS = { fixed: "Fixed", random: "Random", latin: "Balanced Latin square" };

const howMany = (items: unknown[], noun: string) => (items.length ? count(items.length, noun) : "None");
const length = (text: string) => howMany(text.match(/\p{L}+/gu) ?? [], "word");

function Consent({ of, set }: SectionProps) {
  const design = { of, set };
  const help = `Add who you are, how to reach you, and what your ethics board asks for. ${MARKDOWN}`;
  return (
    <>
      <Text {...design} name="title" label="The title that participants see" />
      <Text {...design} name="consent" label="Consent text" rows={12} help={help} />
      {!of.gestures.length && (
        <Tick
          {...design}
          name="clips"
          label="Also ask for camera clips"
          help="Up to 10 s for each proposal, without sound, from those who agree separately. It needs HTTPS."
        />
      )}
      {of.clips && <Text {...design} name="clip_consent" label="The separate consent to clips" rows={2} />}
    </>
  );
}

function Briefing({ of, set }: SectionProps) {
  return <Text of={of} set={set} name="briefing" label="Briefing text" rows={14} help={MARKDOWN} />;
}

function Reference({ of, set }: SectionProps) {
  const help = `It gets a page of its own, and stays at hand under every referent. ${MARKDOWN}`;
  return <Text of={of} set={set} name="reference" label="Reference text" rows={16} help={help} />;
}

function Debriefing({ of, set }: SectionProps) {
  const help = `With a text here, people return to their recruiting service by a button, not by themselves. ${MARKDOWN}`;
  return <Text of={of} set={set} name="debriefing" label="Debriefing text" rows={6} help={help} />;
}

function Wording({ of, set, data }: SectionProps) {
  return (
    <>
      <Text
        of={of}
        set={set}
        name="language"
        label="Language code"
        help="Such as en, ja or pt-BR. Screen readers use it."
      />
      {data.words.map(([word, usual]) => (
        <Labelled key={word} label={usual}>
          {(attributes) => (
            <input
              {...attributes}
              value={of.words[word] ?? ""}
              onInput={(event) => set({ words: { ...of.words, [word]: event.currentTarget.value } })}
            />
          )}
        </Labelled>
      ))}
    </>
  );
}

const Opening = (props: SectionProps) => <Questions {...props} part="opening" />;
const Closing = (props: SectionProps) => <Questions {...props} part="closing" />;

/** In the order in which a participant meets them. */
export function listSections(design: Design): Section[] {
  const { min_proposals: fewest, max_proposals: most } = design;
  const referents = howMany(design.referents, "referent");
  const tasks: Section[] = design.gestures.length
    ? [
        {
          title: "Gestures",
          shows: "gestures",
          followsItem: true,
          summary: howMany(design.gestures, "gesture"),
          Editor: Gestures,
        },
        { title: "Referents to choose from", shows: "gestures", summary: referents, Editor: Referents },
        { title: "Order", shows: "gestures", summary: ORDERS[design.order], Editor: Order },
      ]
    : [
        { title: "Referents", shows: "referents", followsItem: true, summary: referents, Editor: Referents },
        { title: "Order", shows: "referents", summary: ORDERS[design.order], Editor: Order },
        {
          title: "Proposals",
          shows: "referents",
          summary: `${fewest}${most > fewest ? `–${most}` : ""} each`,
          Editor: Proposals,
        },
        {
          title: "Ratings",
          shows: "referents",
          summary: design.ratings.map(({ name }) => name).join(", ") || "None",
          Editor: Ratings,
        },
      ];
  return [
    {
      title: "Consent",
      shows: "consent",
      summary: design.clips ? "With camera clips" : length(design.consent),
      Editor: Consent,
    },
    {
      title: "Opening questions",
      shows: "opening",
      followsItem: true,
      summary: howMany(design.opening, "question"),
      Editor: Opening,
    },
    { title: "Briefing", shows: "briefing", summary: length(design.briefing), Editor: Briefing },
    { title: "Design reference", shows: "reference", summary: length(design.reference), Editor: Reference },
    { title: "Comprehension quiz", shows: "quiz", summary: howMany(design.quiz, "question"), Editor: Quiz },
    ...tasks,
    {
      title: "Attention checks",
      shows: "checks",
      followsItem: true,
      summary: howMany(design.checks, "check"),
      Editor: Checks,
    },
    {
      title: "Closing questions",
      shows: "closing",
      followsItem: true,
      summary: howMany(design.closing, "question"),
      Editor: Closing,
    },
    { title: "Debriefing", shows: "debriefing", summary: length(design.debriefing), Editor: Debriefing },
    { title: "Language and buttons", shows: "referents", summary: design.language, Editor: Wording },
  ];
}
