// The view library: Preact, with templates in place of a build step.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
export { Component, render } from "../vendor/preact.js";

export const html = htm.bind(h);

export const classes = (...names) => names.filter(Boolean).join(" ");
