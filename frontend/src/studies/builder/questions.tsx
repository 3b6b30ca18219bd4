// The editors of what people are asked besides the tasks.
import { useId, useRef } from "preact/hooks";
import { freeName, type Question, type QuizItem, withoutBlanks } from "./design";
import { counts, type Editing, Labelled, Select, Text, Tick, Ticks } from "./fields";
import { ItemList } from "./item-list";
import type { SectionProps } from "./tasks";

/** A line that screens out still does so when it is reworded, even if it passes through another line's text. */
function Options({ of, set }: Editing<Question>) {
  const ticked = useRef<boolean[]>([]);
  const remember = (lines: string[]) => {
    ticked.current = lines.map((line) => of.screens_out.includes(line.trim()));
  };
  const change = (options: string[]) => {
    const changed = options.filter((line, at) => line !== of.options[at]);
    if (options.length === of.options.length && changed.length === 1) {
      set({ options, screens_out: withoutBlanks(options.filter((_, at) => ticked.current[at])) });
    } else {
      remember(options);
      set({ options });
    }
  };
  return (
    <Labelled label="Options, one on each line">
      {(attributes) => (
        <textarea
          {...attributes}
          rows={4}
          value={of.options.join("\n")}
          onFocus={() => remember(of.options)}
          onInput={({ currentTarget }) => change(currentTarget.value.split("\n"))}
        />
      )}
    </Labelled>
  );
}

function ScreenOut({ of, set }: Editing<Question>) {
  const options = withoutBlanks(of.options);
  return (
    <Ticks
      label="Screen out those who choose"
      options={options}
      chosen={options.flatMap((option, place) => (of.screens_out.includes(option) ? place : []))}
      choose={(places) => set({ screens_out: options.filter((_, place) => places.includes(place)), required: true })}
    />
  );
}

export function Questions({ of, set, data: _, part, ...cursor }: SectionProps & { part: "opening" | "closing" }) {
  const create = (): Question => ({
    name: freeName("question", [...of.opening, ...of.closing]),
    question: "New question",
    takes: "text",
    options: ["Yes", "No"],
    required: true,
    screens_out: [],
  });
  return (
    <ItemList
      {...cursor}
      noun="question"
      items={of[part]}
      replace={(questions) => set({ [part]: questions })}
      create={create}
      title={(question) => question.question}
      note={(question) => (question.screens_out.length ? "Screens out" : question.required ? "" : "Optional")}
    >
      {(editing) => (
        <>
          <Text {...editing} name="question" label="Question" />
          <div class="pair">
            <Select
              {...editing}
              name="takes"
              label="Answer"
              options={[
                ["text", "Free text"],
                ["number", "A number"],
                ["one", "One of the options"],
                ["several", "Any of the options"],
              ]}
            />
            <Text {...editing} name="name" label="Name in the results" />
          </div>
          <Tick {...editing} name="required" label="An answer is required" />
          {["one", "several"].includes(editing.of.takes) && (
            <>
              <Options {...editing} />
              {part === "opening" && <ScreenOut {...editing} />}
            </>
          )}
        </>
      )}
    </ItemList>
  );
}

function QuizFields({ of, set }: Editing<QuizItem>) {
  const id = useId();
  const remove = (place: number) =>
    set({ options: of.options.toSpliced(place, 1), correct: of.correct - (place < of.correct ? 1 : 0) });
  return (
    <>
      <Text of={of} set={set} name="question" label="Question" />
      <fieldset class="stack tight">
        <legend>Options, with the right one marked</legend>
        {of.options.map((option, place) => (
          <div class="option" key={place}>
            <input
              type="radio"
              name={id}
              aria-label={`Option ${place + 1} is right`}
              checked={of.correct === place}
              onChange={() => set({ correct: place })}
            />
            <input
              aria-label={`Option ${place + 1}`}
              value={option}
              onInput={(event) => set({ options: of.options.with(place, event.currentTarget.value) })}
            />
            <button
              type="button"
              class="quiet small"
              aria-label={`Remove option ${place + 1}`}
              disabled={of.options.length < 3 || of.correct === place}
              onClick={() => remove(place)}
            >
              ✕
            </button>
          </div>
        ))}
        <button type="button" class="small add" onClick={() => set({ options: [...of.options, ""] })}>
          Add an option
        </button>
      </fieldset>
    </>
  );
}

export function Quiz({ of, set, data: _, ...cursor }: SectionProps) {
  return (
    <>
      <ItemList
        {...cursor}
        noun="quiz question"
        items={of.quiz}
        replace={(quiz) => set({ quiz })}
        create={() => ({ question: "New question", options: ["Yes", "No"], correct: 0 })}
        title={(item) => item.question}
      >
        {(editing) => <QuizFields {...editing} />}
      </ItemList>
      <Select
        of={of}
        set={set}
        name="quiz_tries"
        label="Tries"
        help="Someone who has not got every question right by the last try is screened out."
        options={counts(1, 10)}
      />
    </>
  );
}

export function Checks({ of, set, data: _, ...cursor }: SectionProps) {
  const tasks = of.gestures.length || of.referents.length;
  const question = "This page checks that you are reading. Please choose “Green”.";
  return (
    <>
      <ItemList
        {...cursor}
        noun="check"
        items={of.checks}
        replace={(checks) => set({ checks })}
        create={() => ({ question, options: ["Red", "Green", "Blue"], correct: 1, after: Math.ceil(tasks / 2) })}
        title={(check) => check.question}
        note={(check) => `After task ${check.after}`}
      >
        {(editing) => (
          <>
            <QuizFields {...editing} />
            <Select {...editing} name="after" label="After how many tasks" options={counts(1, tasks)} />
          </>
        )}
      </ItemList>
      <Select
        of={of}
        set={set}
        name="allowed_misses"
        label="When someone misses a check"
        options={[
          [null, "Flag them for review"],
          [0, "End the study at the first miss"],
          [1, "End the study at the second miss"],
          [2, "End the study at the third miss"],
        ]}
      />
    </>
  );
}
