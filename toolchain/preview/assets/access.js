// What the renderer leaves out for keyboards and screen readers, added to each surface whenever it is drawn.
const Access = (() => {
  "use strict";
  const CONTROLS = "a[href], button:enabled, input:enabled, textarea:enabled";
  const TABLES = "a2ui-basic-column:has(> a2ui-basic-row:first-child + a2ui-divider + a2ui-basic-column)";
  const INPUTS = "a2ui-basic-textfield, a2ui-datetimeinput, a2ui-slider, a2ui-checkbox";
  // A column's weight is about its width in characters. Only a wide one is squeezed, and only so far.
  const NARROW_COLUMN = 16;
  const SQUEEZED = 0.7;
  const CHARACTER_WIDTH = 7.5;
  const COLUMN_GAP = 12;

  const surfaces = () => [...document.querySelectorAll("a2ui-surface")].map((view) => view.shadowRoot).filter(Boolean);
  const focused = () => document.activeElement.shadowRoot?.activeElement ?? document.activeElement;
  // The element of a Text has no box of its own.
  const boxOf = (component) => component.querySelector(":scope > .a2ui-text") ?? component;
  const propsOf = (component) => component.controller?.props ?? {};

  // Mends the surface before each frame in which its elements changed, and then sends it the event `drawn`.
  function watch(view) {
    const root = view.shadowRoot;
    let frame;
    const schedule = () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => {
        root.querySelectorAll(INPUTS).forEach(nameInput);
        root.querySelectorAll("a2ui-basic-button").forEach(describeButton);
        root.querySelectorAll(".a2ui-text > :is(h3, h4, h5)").forEach(levelHeading);
        root.querySelectorAll("a2ui-modal").forEach(followDialog);
        root.querySelectorAll(TABLES).forEach(widenColumns);
        view.dispatchEvent(new Event("drawn", { bubbles: true }));
      });
    };
    new MutationObserver(schedule).observe(root, { childList: true, characterData: true, subtree: true });
    root.addEventListener("keydown", keepInDialog);
    // A browser leaves a control that is half hidden where it is.
    root.addEventListener("focusin", ({ target }) => {
      if (target.matches(":focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
    });
    schedule();
  }

  // Names

  function nameInput(component) {
    const { label, accessibility, isValid, validationErrors } = propsOf(component);
    const name = label || accessibility?.label;
    const inputs = component.querySelectorAll("input, textarea");
    for (const input of inputs) {
      input.removeAttribute("aria-labelledby");
      input.ariaLabel = name && inputs.length > 1 ? `${name}, ${input.type}` : name;
      input.ariaInvalid = isValid === false ? "true" : null;
      input.ariaDescription = isValid === false ? validationErrors?.join(" ") : null;
    }
  }

  // A button's name stays its visible label. The description says which row it is for.
  function describeButton(component) {
    const { label, description } = propsOf(component).accessibility ?? {};
    const button = component.querySelector("button");
    if (!button) return;
    button.ariaLabel = null;
    button.ariaDescription = [label, description].filter(Boolean).join(". ") || null;
  }

  // The lowering picks a heading by its size, and goes from h2 to h4.
  function levelHeading(heading) {
    heading.ariaLevel = heading.localName === "h5" ? 4 : 3;
  }

  // Dialogs

  const openDialogs = new WeakSet();

  // Moves the focus into a dialog that its button has opened, and back to that button once it is closed.
  function followDialog(modal) {
    const trigger = modal.querySelector(".a2ui-modal-trigger");
    const dialog = modal.querySelector("dialog");
    if (dialog) {
      dialog.ariaLabel = trigger.textContent.trim().replace(/…$/, "");
      dialog.tabIndex = -1;
      if (!trigger.contains(focused())) return;
      openDialogs.add(modal);
      dialog.focus();
    } else if (openDialogs.delete(modal) && focused() === document.body) {
      trigger.querySelector(CONTROLS)?.focus();
    }
  }

  function keepInDialog(event) {
    const dialog = event.target.closest("dialog");
    if (event.key !== "Tab" || !dialog) return;
    const controls = [...dialog.querySelectorAll(CONTROLS)];
    const first = controls[0];
    const last = controls.at(-1);
    // Tab leaves a group of radio buttons from whichever of them has the focus.
    const isLast = event.target === last || (last.type === "radio" && last.name === event.target.name);
    if (event.shiftKey ? [dialog, first].includes(event.target) : isLast) {
      event.preventDefault();
      (event.shiftKey ? last : first).focus();
    }
  }

  // Closes every open dialog, and says whether there was one.
  function closeDialogs() {
    const open = surfaces().flatMap((root) => [...root.querySelectorAll("a2ui-modal")].filter((modal) => modal.isOpen));
    for (const modal of open) modal.closeModal();
    return open.length > 0;
  }

  // Tables

  // Every line of a table gets the same least widths, so that its columns stay in line and it scrolls instead.
  function widenColumns(table) {
    const [headings, , body] = table.children;
    const widths = [...headings.children].map((heading) => {
      const { weight = 0, text } = propsOf(heading);
      const longestWord = Math.max(...heading.textContent.split(/\s+/).map((word) => word.length));
      const holdsButtons = text === "";
      const squeezed = holdsButtons ? Math.min(weight, 2 * NARROW_COLUMN) : SQUEEZED * weight;
      return CHARACTER_WIDTH * Math.max(longestWord + 2, Math.min(weight, NARROW_COLUMN), squeezed);
    });
    const lines = body.querySelectorAll(":scope > a2ui-basic-row, :scope > a2ui-basic-column > a2ui-basic-row:first-child");
    for (const line of [headings, ...lines]) {
      [...line.children].forEach((cell, column) => (boxOf(cell).style.minWidth = `${widths[column]}px`));
    }
    // Without a control in it, a keyboard could not scroll it.
    if (!table.querySelector(CONTROLS)) table.tabIndex = 0;
    table.style.setProperty("--least", `${widths.reduce((sum, width) => sum + width + COLUMN_GAP, -COLUMN_GAP)}px`);
  }

  return { watch, focused, boxOf, closeDialogs };
})();
