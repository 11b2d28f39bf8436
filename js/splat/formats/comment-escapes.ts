// A PLY header is ASCII, and several readers find its statements by searching all of its text. A comment that would
// break either is written with a mark and with escapes. Other tools' comments have no mark, and are left as they are.

const MARK = 'splatpack escaped ';
const STATEMENT = /end_header|element\s+\w+\s+\d|property\s|format\s+(ascii|binary)/gi;

const escapeFirst = (text: string): string => `\\u${text.charCodeAt(0).toString(16).padStart(4, '0')}${text.slice(1)}`;

export function escapeComment(comment: string): string {
  if (!/[^ -~]/.test(comment) && comment.search(STATEMENT) < 0 && !comment.startsWith(MARK)) return comment;
  return MARK + comment.replace(/[^ -~]|\\/g, escapeFirst).replace(STATEMENT, escapeFirst);
}

export const unescapeComment = (comment: string): string =>
  comment.startsWith(MARK)
    ? comment.slice(MARK.length).replace(/\\u([\da-f]{4})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    : comment;
