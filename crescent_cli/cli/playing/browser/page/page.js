// ---- What each control does

document.addEventListener("click", ({ target }) => {
  if (target.dataset.action) post(target.dataset.action, target.dataset.text);
  if ("closes" in target.dataset) target.closest("dialog").close();
  if ("opensOwn" in target.dataset) openOwnBoard();
});
document.addEventListener("keydown", onShortcut);
document.addEventListener("visibilitychange", () => document.hidden || poll());

byId("board").onclick = onBoardClick;
byId("board").onpointerdown = onPress;
byId("board").onpointermove = onDrag;
byId("board").onkeydown = onBoardKey;
byId("board").addEventListener("focusin", onBoardFocus);
addEventListener("pointerup", onRelease);
addEventListener("pointercancel", onRelease);

byId("coach").onclick = () => post(table.coached ? "coach/off" : "coach/on");
byId("open-guide").onclick = openGuide;
byId("open-new").onclick = () => byId("new").showModal();
byId("dealing").onsubmit = deal;
byId("typed").oninput = checkSoon;
byId("copy").onclick = copyTheTable;
byId("play-own").onclick = playOwnBoard;

byId("naming").onsubmit = nameCards;
byId("naming").onclick = onKeypad;
byId("unname").onclick = () => post("undo");
byId("correct").onclick = () => {
  setCorrecting(byId("correct").ariaPressed !== "true");
  byId("naming").scrollIntoView({ block: "nearest" });
};
for (const button of document.querySelectorAll("[data-suit]")) {
  button.textContent = SYMBOLS[button.dataset.suit];
  button.ariaLabel = SUIT_NAMES[button.dataset.suit];
}

watchPiles(revealPlay);
poll().then(() => {
  if (location.hash !== "#board") return;
  history.replaceState(null, "", location.pathname); // or a reload would open it again
  openOwnBoard();
});
