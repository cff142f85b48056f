// ---- The keyboard. The table is one stop for Tab, and the arrows go between its top cards and buried bases.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let current = { place: "1", isBase: false };

const stopsIn = (node) => [...node.querySelectorAll(".place > [role=button]")];
const stopOf = (place) => stopsIn(place).at(current.isBase ? 0 : -1);
const currentStop = () => stopOf(byId(`place-${current.place}`));

function markStops(place) {
  for (const stop of stopsIn(place)) stop.tabIndex = place.dataset.place === current.place && stop === stopOf(place) ? 0 : -1;
}

function onBoardFocus({ target }) {
  if (!target.closest(".place")) return;
  current = { place: target.parentNode.dataset.place, isBase: "height" in target.dataset };
  document.querySelectorAll(".place").forEach(markStops);
}

/** Left and right go through the places in order. Up and down go to the nearest stop on the screen. */
function neighbour(stop, [right, down]) {
  if (right) {
    const places = [...FOUNDATIONS, ...PILES];
    return byId(`place-${places.at((places.indexOf(current.place) + right) % places.length)}`).lastChild;
  }
  const from = stop.getBoundingClientRect();
  const away = (other) => {
    const to = other.getBoundingClientRect();
    return { across: Math.round(Math.abs(to.x - from.x) / from.width), along: (to.y - from.y) * down };
  };
  const ahead = stopsIn(byId("board")).filter((other) => away(other).along > 1);
  return ahead.sort((one, other) => away(one).across - away(other).across || away(one).along - away(other).along)[0] ?? stop;
}

function onBoardKey(event) {
  if (!event.target.closest(".place") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in ARROWS) neighbour(event.target, ARROWS[event.key]).focus();
  else if (event.key === "Enter" || event.key === " ") report(event.shiftKey ? "lift" : "tap", event.target);
  else return;
  event.preventDefault();
}

function onShortcut(event) {
  if (event.target.matches("input, textarea") || document.querySelector("dialog[open]") || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) {
    if (key === "z") post(event.shiftKey ? "redo" : "undo");
  } else if (key === "escape") {
    post("cancel");
  } else if (!event.repeat || "uy".includes(key)) {
    document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)?.click();
  }
}
