import { convertAll } from '../../shared/convert.js';

export function GET({ url }) {
  const converting = convertAll(url.searchParams.get('files'));
  return converting.then(Response.json, (error) => new Response(error.stack, { status: 500 }));
}
