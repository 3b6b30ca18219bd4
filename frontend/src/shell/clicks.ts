/**
 * The second click of a double click would send a form twice, or decide on something that has only just appeared.
 * It is ignored on buttons that send a form, and on those inside an element with data-once.
 */
export function ignoreSecondClicks(): void {
  const ignore = (event: MouseEvent) => {
    const button = event.detail > 1 && event.target instanceof Element && event.target.closest("button");
    if (!button || !((button.type === "submit" && button.form) || button.closest("[data-once]"))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true });
}
