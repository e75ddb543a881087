// A button that downloads a file, and says so while it is being made.

import { html, useState } from "../html.js";
import { download } from "../state/downloads.js";
import { post } from "../state/server.js";
import { complain, state, update } from "../state/store.js";
import { Working } from "./status.js";

export function Saver({ what, params, from, looks, primary, disabled, children }) {
  const [isBusy, setBusy] = useState(false);
  const onClick = () => {
    setBusy(true);
    update({ notice: null });
    download(what, params, from)
      .catch(({ isOutage, message }) => isOutage || complain(`No file was made. ${message}`))
      .finally(() => setBusy(false));
  };
  return html`<button class=${primary ? "primary" : looks} disabled=${disabled || isBusy} onClick=${onClick}>
    ${isBusy ? "Making the file…" : children}
  </button>`;
}

// The file that is being made for this person. It goes on if they leave the page.
export function Making() {
  if (!state.project.download?.work) return null;
  const { work, note } = state.project.download;
  return html`<div class="panel stack tight" id="making">
    ${note && html`<p class="small">${note}</p>`}
    <${Working} work=${work} onStop=${() => post("screen/stop-download", {}).catch(() => {})} />
  </div>`;
}
