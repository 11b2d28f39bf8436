// A comment that would break a PLY's header is written with a mark and with escapes, by src/formats/ply. Other tools'
// comments have no mark, and are left as they are.

const MARK = 'splatpack escaped ';

export const unescapeComment = (comment: string): string =>
  comment.startsWith(MARK)
    ? comment.slice(MARK.length).replace(/\\u([\da-f]{4})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    : comment;
