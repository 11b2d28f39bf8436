// src/formats/ply marks and escapes any comment that would break a PLY's header. This file undoes that. Other tools'
// comments have no mark, and are left unchanged.

const MARK = 'splatpack escaped ';

export const unescapeComment = (comment: string): string =>
  comment.startsWith(MARK)
    ? comment.slice(MARK.length).replace(/\\u([\da-f]{4})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    : comment;
