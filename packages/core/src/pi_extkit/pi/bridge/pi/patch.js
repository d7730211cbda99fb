// Borrowing a method from an object that is not ours.

/** Whether `wrap` can work. @param {any} object @param {string} name */
export function canWrap(object, name, own = Object.getOwnPropertyDescriptor(object, name)) {
  if (typeof object[name] !== "function") return false;
  return own ? !!(own.configurable || own.writable) : Object.isExtensible(object);
}

/**
 * Put `wrapper` around `object[name]`, and return a function that undoes it. Without the method,
 * or if the object forbids it, nothing happens.
 *
 * No setter sees the wrapper. What somebody assigns meanwhile stays, and if they have kept our
 * wrapper, it only passes calls on from then.
 * @param {any} object @param {string} name
 * @param {(original: (...args: any[]) => any, ...args: any[]) => unknown} wrapper
 */
export function wrap(object, name, wrapper) {
  const own = Object.getOwnPropertyDescriptor(object, name);
  if (!canWrap(object, name, own)) return () => {};
  const original = object[name];
  let live = true;
  /** @this {unknown} @param {unknown[]} args */
  function value(...args) {
    return live ? wrapper.call(this, original.bind(this), ...args) : original.apply(this, args);
  }
  if (own?.writable) object[name] = value;
  else Object.defineProperty(object, name, { value, writable: true, configurable: true });
  return () => {
    if (!live) return;
    live = false;
    const now = Object.getOwnPropertyDescriptor(object, name);
    if (!now?.writable) return; // Somebody has defined it anew.
    if (own?.writable) object[name] = original;
    else if (own) Object.defineProperty(object, name, own);
    else delete object[name];
    if (now.value !== value) Reflect.set(object, name, now.value);
  };
}

/**
 * Return the object on which `probe` calls `holder[name]`.
 * @param {any} holder @param {string} name @param {unknown} result @param {() => void} probe
 */
export function receiver(holder, name, result, probe) {
  /** @type {any} */
  let found;
  const undo = wrap(
    holder,
    name,
    /** @this {unknown} */ function () {
      found = this;
      return result;
    },
  );
  try {
    probe();
  } finally {
    undo();
  }
  return found;
}
