// A key presses the button that shows it. One hand is busy spelling, so no key needs another.
// Only a field for text takes the keys for itself. Enter works the control that has the focus.

const TEXT_FIELDS = "textarea, input[list]";

const leaveControl = () => document.querySelector("section:not([hidden])")?.focus({ preventScroll: true });

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Enter" && target.matches("[type=checkbox]")) return target.click();
  if (key === "Escape" || (key === "Enter" && target.matches("input:not([type=file])"))) {
    return leaveControl();
  }
  if (target.matches(TEXT_FIELDS) || (target.matches("[type=number]") && /\d/.test(key))) return;
  const button = [...document.querySelectorAll("[data-key]")].find(
    (one) => one.dataset.key.toLowerCase() === key.toLowerCase() && one.checkVisibility(),
  );
  if (!button) return;
  event.preventDefault();
  leaveControl(); // It would answer to the key's release.
  if (!event.repeat) button.click();
});
