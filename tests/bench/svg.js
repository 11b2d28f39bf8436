// What the benchmarks' charts share.

export const COLORS = { ours: '#e0457f', oursOtherwise: '#f3b1ca', peer: '#8d97ae', won: '#1a7f37', lost: '#c4320a' };

export const text = (x, y, words, attributes = '') =>
  `<text x="${x}" y="${y}" ${attributes}>${words.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;

/** A whole file, on a white background. */
export const svgFile = (title, width, height, shapes) =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="10" fill="#1c2030">
<title>${title}</title>
<rect width="100%" height="100%" fill="#fff"/>
${shapes.join('\n')}
</svg>
`;
