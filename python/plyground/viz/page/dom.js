// Small helpers for the other modules.

export function add(parent, tag, className = "", attributes = {}) {
  const element = Object.assign(document.createElement(tag), { className });
  setAttributes(element, attributes);
  return parent.appendChild(element);
}

// A value of null removes its attribute.
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null) element.removeAttribute(name);
    else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
  }
}

// A live region would be read out again if it were given the same text.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function hasFocus(element) {
  return element.contains(element.getRootNode().activeElement);
}

// The buttons are kept, and never truly disabled, so that the one in use keeps the focus.
export function showButtons(parent, wanted) {
  while (parent.children.length > wanted.length) parent.lastChild.remove();
  wanted.forEach(({ label, action, enabled, value }, index) => {
    const button = parent.children[index] ?? add(parent, "button", "", { type: "button" });
    setText(button, label);
    setAttributes(button, { "aria-disabled": !enabled });
    Object.assign(button.dataset, { action, value });
  });
}
