/** @file Numbers and names, as people read them. */

/** @param {number} value @param {number} least @param {number} most It wins over `least`. */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/**
 * Three digits and a unit.
 * @param {number} ns
 */
export function duration(ns) {
  if (!ns) return '0';
  const [size, unit] =
    ns >= 999.5e6
      ? [1e9, 's']
      : ns >= 999.5e3
        ? [1e6, 'ms']
        : ns >= 999.5
          ? [1e3, 'µs']
          : [1, 'ns'];
  const value = ns / size;
  return `${value.toFixed(value >= 99.95 || size === 1 ? 0 : value >= 9.995 ? 1 : 2)} ${unit}`;
}

/**
 * One unit and one precision, for all the durations of a column.
 * @param {number} most The largest of them. @returns {(ns: number) => string}
 */
export function durationsUpTo(most) {
  const [size, unit] = most >= 10e9 ? [1e9, 's'] : most >= 1e6 ? [1e6, 'ms'] : [1e3, 'µs'];
  const digits = most >= 1000 * size ? 0 : most >= (unit === 's' ? 100 : 10) * size ? 1 : 2;
  const options = {minimumFractionDigits: digits, maximumFractionDigits: digits};
  const {format} = new Intl.NumberFormat('en-US', options),
    least = 10 ** -digits;
  return ns => (!ns ? '0' : `${ns / size < least / 2 ? `<${least}` : format(ns / size)} ${unit}`);
}

/**
 * With enough digits to tell it from one `step` later.
 * @param {number} ns
 */
export function instant(ns, step = 1e6) {
  return `${(ns / 1e9).toFixed(clamp(Math.ceil(8.99 - Math.log10(step)), 0, 9))} s`;
}

/**
 * Exact, and as --time takes it.
 * @param {number} ns
 */
export function seconds(ns) {
  return (Math.round(ns) / 1e9).toFixed(9).replace(/\.?0+$/, '');
}

/** @param {number} count */
export function grouped(count) {
  return count.toLocaleString('en-US', {maximumFractionDigits: 3});
}

/** @param {number} count @param {string} noun */
export function counted(count, noun, plural = `${noun}s`) {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  return share > 0 && share < 0.5 ? '<1%' : `${Math.round(share)}%`;
}

/** @param {string} path @param {number} [line] */
export function place(path, line) {
  return path.slice(path.lastIndexOf('/') + 1) + (line ? `:${line}` : '');
}

/**
 * A long C++ or Rust name without its template arguments.
 * @param {string} name
 */
export function brief(name, longest = 60) {
  if (name.length <= longest) return name;
  let depth = 0,
    kept = '';
  for (const [token] of name.matchAll(/\boperator(?:<=>|<<=?|>>=?|[<>]=?|->)|->|[^]/g)) {
    if (token === '>' && depth) depth--;
    if (!depth) kept += token === '<' ? '<…' : token;
    if (token === '<') depth++;
  }
  return depth || name.startsWith('<') ? name : kept;
}

/**
 * The last two parts of a qualified name, for a narrow bar.
 * @param {string} name
 */
export function briefest(name) {
  const short = brief(name, 24),
    parts = short.split('::');
  return parts.length > 2 && !short.includes('(') ? `…${parts.slice(-2).join('::')}` : short;
}
