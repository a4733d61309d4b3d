// Builds elements, and brings a page up to date in place. Strings only ever become text nodes.

const SVG = new Set(['svg', 'rect', 'g', 'title', 'path']);

/** `h('a.pill.dead', {href}, ...children)`. Children that are null, false or '' are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...present(rest));
  return element;
}

/** Gives `parent` these children, keeping its nodes, so that focus, selection and scroll survive. */
export function update(parent, ...children) {
  const keyed = new Map([...parent.children].map((node) => [keyOf(node), node]));
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const keys = new Set(wanted.map(keyOf));
  for (const [key, node] of keyed) if (key != null && !keys.has(key)) node.remove();
  wanted.forEach((fresh, index) => {
    const here = parent.childNodes[index] ?? null;
    const old = keyOf(fresh) == null ? here : keyed.get(keyOf(fresh));
    const same = old?.nodeName === fresh.nodeName && keyOf(old) === keyOf(fresh);
    const node = same ? morph(old, fresh) : fresh;
    if (node !== here) parent.insertBefore(node, here);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function morph(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  old.onsubmit = fresh.onsubmit;
  update(old, [...fresh.childNodes]);
  return old;
}

const keyOf = (node) => node.dataset?.key;

const present = (children) =>
  children.flat(Infinity).filter((child) => child != null && child !== false && child !== '');
