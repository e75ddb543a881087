// A button that downloads a file, and says so while it is being made.

import { html, useState } from "../html.js";
import { download } from "../state/downloads.js";

export function Saver({ what, params, primary, disabled, children }) {
  const [{ isBusy, fault }, setStatus] = useState({});
  const onClick = () => {
    setStatus({ isBusy: true });
    download(what, params).then(
      () => setStatus({}),
      (error) => setStatus({ fault: error.message }),
    );
  };
  return html`
    <button class=${primary && "primary"} disabled=${disabled || isBusy} onClick=${onClick}>
      ${isBusy ? "Making the file…" : children}
    </button>
    ${fault && html`<p class="bad" role="alert">${fault}</p>`}`;
}
