// Starts the Chromium or Chrome that is installed: the one that CHROMIUM names, or one on the PATH.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM || candidates.find(existsSync);
  if (!executablePath)
    throw new Error(`none of ${NAMES.join(", ")} is on the PATH; install one, or set CHROMIUM`);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
