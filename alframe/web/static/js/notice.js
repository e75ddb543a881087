// The banner that says what went wrong.

import { fill, h } from "./dom.js";

const banner = document.querySelector("#notice");

export function notify(title, detail = "", cause = "action") {
  fill(banner, h("strong", {}, title), " ", detail);
  banner.dataset.cause = cause;
  banner.hidden = false;
}

export function clearNotice(cause) {
  if (!cause || banner.dataset.cause === cause) banner.hidden = true;
}

export const isNoticeShown = () => !banner.hidden;

// An event handler that shows its failure.
export const reporting = (action) => async (...parts) => {
  try {
    await action(...parts);
  } catch (error) {
    notify(error.message);
  }
};
