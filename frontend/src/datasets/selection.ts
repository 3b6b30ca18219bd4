/** The list's tick boxes, and the bar that acts on the ticked recordings. Shift ticks a range. */
export function watchSelection(form: HTMLFormElement): void {
  const bar = form.querySelector<HTMLElement>(".selection");
  const all = form.querySelector<HTMLInputElement>("[data-all]");
  const count = form.querySelector("[data-count]");
  if (!bar || !all || !count) return;
  const boxes = [...form.querySelectorAll<HTMLInputElement>("[name=recording]")];
  const everything = form.querySelector<HTMLInputElement>("[name=everything]");
  const change = form.elements.namedItem("change") as HTMLSelectElement;
  const participant = form.elements.namedItem("participant") as HTMLInputElement;
  let previous = 0;

  const show = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    all.checked = ticked === boxes.length;
    all.indeterminate = ticked > 0 && !all.checked;
    if (everything && !all.checked) everything.checked = false;
    count.textContent = `${(everything?.checked ? Number(everything.value) : ticked).toLocaleString("en")} selected`;
    bar.hidden = ticked === 0;
    participant.hidden = change.value !== "participant";
    const question = change.selectedOptions[0]?.dataset.ask;
    form.dataset.confirm = question ? `${count.textContent}. ${question}` : "";
  };

  form.addEventListener("click", (event) => {
    const box = event.target as HTMLInputElement;
    const at = boxes.indexOf(box);
    const range = event.shiftKey && at >= 0 ? boxes.slice(Math.min(at, previous), Math.max(at, previous) + 1) : [];
    for (const other of box === all || (box === everything && box.checked) ? boxes : range) other.checked = box.checked;
    if (at >= 0) previous = at;
  });
  form.addEventListener("change", show);
  addEventListener("pageshow", show);
}
