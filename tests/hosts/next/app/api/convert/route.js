import { convertAll } from '../../../shared/convert.js';

export async function GET(request) {
  const files = new URL(request.url).searchParams.get('files');
  return convertAll(files).then(Response.json, (error) => new Response(error.stack, { status: 500 }));
}
