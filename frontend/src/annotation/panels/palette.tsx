import { applyLabel, finishing, labelling } from "../commands";
import { changeOrder, orderCursor } from "../editing";
import { labelKey } from "../keyboard";
import { page } from "../page";
import { activeLabel, isOrdering, labelOf, mayWrite, order, sheet, stepsAfterCursor } from "../state";
import { Button, Key, LabelName } from "./parts";

const MOST_SHOWN = 30;

function Order() {
  const steps = order.value;
  const placeCursor = (at: number) => {
    stepsAfterCursor.value = steps.length - at - 1;
  };
  return (
    <ol id="order" class="order" aria-label="The order of the gestures">
      {!steps.length && <li class="help">Choose the labels in the order of the gestures. No times are needed.</li>}
      {steps.map((label, at) => (
        <li key={at} class={isOrdering.value && at === orderCursor() - 1 ? "cursor" : ""}>
          <button type="button" title="Add the next one after this" onClick={() => placeCursor(at)}>
            <span class="muted">{at + 1}</span> <LabelName id={label} />
          </button>
          {mayWrite.value && (
            <button type="button" aria-label={`Remove ${labelOf(label).name}`} onClick={() => changeOrder(at, 1)}>
              ×
            </button>
          )}
        </li>
      ))}
    </ol>
  );
}

export function Palette() {
  const labels = sheet.labels.value;
  const none = page.may_edit
    ? "Add the first label to start."
    : "This data set has no labels yet. Ask an editor to add them.";
  return (
    <section class="panel palette" aria-label="Labels">
      {(isOrdering.value || order.value.length > 0) && <Order />}
      <div class="row">
        {!labels.length && <p class="help">{none}</p>}
        {labels.slice(0, MOST_SHOWN).map(({ id }, position) => (
          <button
            key={id}
            type="button"
            class="small"
            aria-pressed={mayWrite.value && activeLabel.value?.id === id}
            onClick={() => applyLabel(id)}
          >
            <LabelName id={id} />
            {mayWrite.value && <Key name={labelKey(position)} />}
          </button>
        ))}
        {mayWrite.value && (page.may_edit || labels.length > 10) && (
          <Button does={labelling.findLabel} showsKey>
            {page.may_edit ? (labels.length ? "Find or add" : "Add a label") : "Find"}
          </Button>
        )}
        {mayWrite.value && (
          <Button does={finishing.order} look="quiet last" pressed={isOrdering.value} showsKey>
            Order only
          </Button>
        )}
      </div>
    </section>
  );
}
