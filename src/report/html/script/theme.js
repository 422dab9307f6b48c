// Light or dark: as the system has it, until the reader chooses.
import { byId } from "./dom.js";

export function offerThemes() {
  const toggle = byId("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { style } = document.documentElement;
  const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
  const label = () => toggle.replaceChildren(isDark() ? "Light mode" : "Dark mode");
  toggle.addEventListener("click", () => {
    style.colorScheme = isDark() ? "light" : "dark";
    label();
  });
  system.addEventListener("change", label);
  label();
}
