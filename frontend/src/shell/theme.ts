const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const LABEL_COLOURS = 16;

export function switchTheme(): void {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
  root.dataset.theme = isDark ? "light" : "dark";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `kinesics_theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  dispatchEvent(new Event("themechange"));
}

/** Canvases must draw again when this fires. */
export function onThemeChange(redraw: () => void): void {
  systemIsDark.addEventListener("change", redraw);
  addEventListener("themechange", redraw);
}

/** The token, and the class, of a label's colour. */
export function labelToken(index: number): string {
  return `label-${index % LABEL_COLOURS}`;
}
