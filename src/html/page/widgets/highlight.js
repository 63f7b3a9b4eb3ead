/** @file Colours a line of source: Python, or else anything that looks like C. */
import {h} from '../util/dom.js';

const KEYWORDS = `
  auto bool break case catch char class const constexpr continue default delete do double else
  enum extern float fn for goto if impl inline int let long loop match mut namespace new pub
  return short sizeof static struct switch template throw try typedef typename union unsigned
  using virtual void volatile while`;
const PYTHON_KEYWORDS = `
  and as async await break class continue def del elif else except finally for from global if import
  in is lambda not or pass raise return try while with yield`;

/** @param {string} words */
const anyOf = words => `\\b(?:${words.trim().replace(/\s+/g, '|')})\\b`;
const COMMENT = /\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?: .*|\/|$)/.source;
const STRING = /"(?:\\.|[^"\\])*"/.source;
/** Each has a group for comments, one for strings and one for keywords. */
const NATIVE = new RegExp(`(${COMMENT})|(${STRING})|(^\\s*#\\s*\\w+|${anyOf(KEYWORDS)})`);
const PYTHON = new RegExp(`(#.*)|(${STRING}|'(?:\\\\.|[^'\\\\])*')|(${anyOf(PYTHON_KEYWORDS)})`);

/** @param {string} text @param {string} path */
export function highlighted(text, path) {
  return text
    .split(path.endsWith('.py') ? PYTHON : NATIVE)
    .map(
      (part, i) =>
        part && (i % 4 ? h(`span.${['', 'comment', 'string', 'keyword'][i % 4]}`, {}, part) : part),
    );
}
