// Builds elements. Strings only ever become text nodes, so nothing that a caller says or is called can be markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** A screen reader repeats a live region whenever it is written to. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

const drawnFrom = new WeakMap();

/** Draws only the items that have changed, so that the others keep the focus and any selection. */
export function showList(list, items, draw) {
  const old = new Map([...list.children].map((child) => [drawnFrom.get(child), child]));
  const children = items.map((item) => {
    const source = JSON.stringify(item);
    const child = old.get(source) ?? draw(item);
    old.delete(source);
    drawnFrom.set(child, source);
    return child;
  });
  const wanted = new Set(children);
  for (const child of [...list.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (list.children[index] !== child) list.insertBefore(child, list.children[index] ?? null);
  });
}

export function clock(seconds, decimals = 0) {
  const scale = 10 ** decimals;
  const whole = Math.floor(seconds * scale + 1e-6) / scale;
  return `${Math.floor(whole / 60)}:${(whole % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0")}`;
}

export function dayAndTime(unixSeconds) {
  const [date, now] = [new Date(unixSeconds * 1000), new Date()];
  if (date.toDateString() === now.toDateString()) return date.toLocaleTimeString();
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return date.toLocaleString([], { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}

export const spaced = (name) => (name ?? "").replaceAll("_", " ");
export const badge = (tone, text) => element("span", { className: `badge ${tone}` }, text);
export const aside = (text) => element("span", { className: "hint" }, text);
export const smallButton = (label, onclick) => element("button", { className: "small", type: "button", onclick }, label);

/** Keeps the first option, and the choice even if it is no longer among the `values`. */
export function setOptions(select, values, label = (value) => value) {
  const chosen = select.value;
  const options = [...new Set([...values, chosen])].filter(Boolean).map((value) => new Option(label(value), value));
  select.replaceChildren(select.options[0], ...options);
  select.value = chosen;
}
