// Puts the way home at the top of the page that imports this. A page that a command serves by itself has no home.

import { html, icon } from "./dom.js";
import { text } from "./strings.js";

export const inApp = location.pathname !== "/";

const label = html("span");
const link = html("a", { id: "home", class: "button", href: "/" }, icon("home"), label);
const relabel = () => (link.ariaLabel = label.textContent = text.home);

if (inApp) document.getElementById("top").prepend(link);
new MutationObserver(relabel).observe(document.documentElement, { attributeFilter: ["lang"] });
relabel();
