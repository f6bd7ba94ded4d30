// Views describe the page with h, and patch makes the document match. Text only ever becomes text
// nodes. Elements are changed in place, so focus, selection and scrolling survive an update.

const svgTags = new Set(['svg', 'path', 'text', 'g', 'title']);

class Description {
  constructor(tag, attributes, children) {
    Object.assign(this, { tag, attributes, children });
  }
}

// h takes "tag.class.class", optional attributes, and children. Children that are null, false or '' are left out.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const all = [...classes, attributes.class].filter(Boolean).join(' ');
  return new Description(tag || 'div', { ...attributes, class: all || null }, rest);
}

const described = new WeakMap();

export function patch(parent, children) {
  const wanted = [children].flat(Infinity).filter(child => child != null && child !== false && child !== '');
  // An element with a key is never reused for another thing, so a click or a key press cannot land on the wrong one.
  const keyed = new Map();
  const plain = [];
  for (const node of parent.childNodes) {
    const key = described.get(node)?.key;
    if (key == null) plain.push(node);
    else keyed.set(key, node);
  }
  const nodes = wanted.map(child => {
    const key = child.attributes?.key;
    const node = key == null ? plain.shift() : keyed.get(key);
    keyed.delete(key);
    return child instanceof Description ? updateElement(node, child) : updateText(node, String(child));
  });
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  let at = parent.firstChild;
  for (const node of nodes) {
    if (node === at) at = at.nextSibling;
    else parent.insertBefore(node, at);
  }
}

function updateText(node, text) {
  if (node?.nodeType !== Node.TEXT_NODE) return document.createTextNode(text);
  if (node.data !== text) node.data = text;
  return node;
}

function updateElement(node, { tag, attributes, children }) {
  if (node?.localName !== tag) {
    node = svgTags.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  }
  const before = described.get(node) ?? {};
  for (const name of Object.keys({ ...before, ...attributes })) {
    const value = attributes[name];
    if (value === before[name] || name === 'key') continue;
    if (name.startsWith('on')) node[name] = value ?? null;
    else if (name === 'value' && tag === 'input') node.value = value ?? '';
    else if (name.startsWith('--')) node.style.setProperty(name, value ?? '');
    else if (value == null || value === false) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? '' : value);
  }
  described.set(node, attributes);
  patch(node, children);
  return node;
}
