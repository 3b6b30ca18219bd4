import "./datasets.css";
import { watchDrops } from "./drop";
import { watchSelection } from "./selection";

for (const form of document.querySelectorAll<HTMLFormElement>("form[data-upload]")) watchDrops(form);
for (const form of document.querySelectorAll<HTMLFormElement>("form[data-selection]")) watchSelection(form);
for (const select of document.querySelectorAll<HTMLSelectElement>("form[data-filters] select")) {
  select.addEventListener("change", () => select.form?.requestSubmit());
}
