import { action } from "./actions.js";

const name = "record.theme";
const { dataset } = document.documentElement;

function systemTheme() {
  return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
}

/** Switches between light and dark. Back at the system's theme, the page follows the system again. */
export function switchTheme() {
  const theme = (dataset.theme ?? systemTheme()) === "dark" ? "light" : "dark";
  if (theme === systemTheme()) {
    delete dataset.theme;
    localStorage.removeItem(name);
  } else {
    dataset.theme = theme;
    localStorage.setItem(name, theme);
  }
}

const chosen = localStorage.getItem(name);
if (chosen) dataset.theme = chosen;
action("theme", switchTheme);
