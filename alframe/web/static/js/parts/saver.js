// A button that downloads a file, and says so while it is being made.

import { html, useState } from "../html.js";
import { download } from "../state/downloads.js";
import { update } from "../state/store.js";

const complain = (text) => update({ notice: { text, isFault: true } });

export function Saver({ what, params, primary, disabled, children }) {
  const [isBusy, setBusy] = useState(false);
  const onClick = () => {
    setBusy(true);
    update({ notice: null });
    download(what, params)
      .catch(({ isOutage, message }) => isOutage || complain(`No file was made. ${message}`))
      .finally(() => setBusy(false));
  };
  return html`<button class=${primary && "primary"} disabled=${disabled || isBusy} onClick=${onClick}>
    ${isBusy ? "Making the file…" : children}
  </button>`;
}
