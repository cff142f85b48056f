// ---- Taps and drags. Each is only reported: the server says what it means.

const DRAG_STARTS = 8; // pixels

let press; // the card that is held, where that began, and the copy that follows the pointer
let movedByLastClick = false;

function report(action, node) {
  const { height } = node.dataset;
  return post(`${action}/${node.closest(".place").dataset.place}`, "", height ? { height } : {});
}

async function onBoardClick(event) {
  // Many games want a double click. Here its second half would move the next card too.
  const isEcho = event.detail === 2 && event.pointerType !== "touch" && movedByLastClick;
  if (!event.target.closest(".place") || isEcho) return;
  const before = table.position;
  movedByLastClick = true;
  movedByLastClick = (await report("tap", event.target))?.position !== before;
}

function onPress(event) {
  if (event.isPrimary && event.button === 0 && event.target.matches(".card")) press = { card: event.target, x: event.clientX, y: event.clientY };
}

function onDrag(event) {
  if (!press || !event.isPrimary || !event.buttons) return;
  if (!press.ghost && Math.hypot(event.clientX - press.x, event.clientY - press.y) < DRAG_STARTS) return;
  press.ghost ??= lift(event);
  press.ghost.style.translate = `${event.clientX}px ${event.clientY}px`;
}

function lift(event) {
  byId("board").setPointerCapture(event.pointerId); // the card is about to be drawn anew
  const ghost = element("div", "ghost");
  ghost.style.width = `${press.card.offsetWidth}px`;
  byId("board").append(ghost);
  report("lift", press.card).then(() => {
    const chosen = document.querySelector(".place .chosen");
    if (chosen) ghost.append(drawCard({ name: chosen.dataset.card, marks: [] }));
  });
  return ghost;
}

function onRelease(event) {
  const { ghost } = press ?? {};
  press = undefined;
  if (!ghost) return;
  ghost.remove();
  const place = event.type === "pointerup" && document.elementFromPoint(event.clientX, event.clientY)?.closest(".place");
  if (place) report("drop", place);
}
