// The floor: bare node:http, one prepared statement for each request, and no token check.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';

const [port, connectionString, uploadFile = ''] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString, idleTimeoutMillis: 0, options: '-c plan_cache_mode=force_generic_plan' });

const POLL = `SELECT message_id, message_type FROM floor WHERE bp_id = $1
  AND position > (SELECT position FROM floor WHERE bp_id = $1 AND message_id = $2) ORDER BY position LIMIT 1000`;
const INSERT = 'INSERT INTO floor (bp_id, message_id, message_type, payload) VALUES ($1, $2, $3, $4)';
const DOWNLOAD = 'SELECT payload FROM floor WHERE bp_id = $1 AND message_id = $2';
const CHANGE = 'UPDATE floor SET status = $3 WHERE bp_id = $1 AND message_id = $2';

async function hashToFile(request: IncomingMessage): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(
    request.on('data', (chunk: Buffer) => hash.update(chunk)),
    createWriteStream(uploadFile, { flush: true }),
  );
  return hash.digest('hex');
}

/** Sends the file that was uploaded last, and hashes it on the way. */
async function hashFromFile(response: ServerResponse): Promise<undefined> {
  const [hash, file] = [createHash('sha256'), createReadStream(uploadFile, { highWaterMark: 512 * 1024 })];
  await pipeline(
    file.on('data', (chunk) => hash.update(chunk)),
    response,
    { end: false },
  );
  hash.digest();
}

function bodyOf(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  return new Promise((resolve) =>
    request.on('data', (chunk: Buffer) => chunks.push(chunk)).on('end', () => resolve(Buffer.concat(chunks))),
  );
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<string | Buffer | undefined> {
  const { method, headers, url = '' } = request;
  const [path = '', query = ''] = url.split('?');
  const id = path.slice(-36);
  if (path === '/file') return method === 'GET' ? hashFromFile(response) : hashToFile(request);
  if (path.endsWith('/receipt')) {
    await bodyOf(request);
    await pool.query({
      name: 'receipt',
      text: CHANGE,
      values: [headers['bp-id'], path.split('/').at(-2), 'ACKNOWLEDGED'],
    });
    return undefined;
  }
  if (query === 'first') {
    const first = { name: 'first', text: `${CHANGE} RETURNING payload`, values: [headers['bp-id'], id, 'DOWNLOADED'] };
    return (await pool.query<{ payload: Buffer }>(first)).rows[0]?.payload;
  }
  if (method === 'PUT') {
    await pool.query({
      name: 'insert',
      text: INSERT,
      values: [headers['bp-id'], id, headers['message-type'], await bodyOf(request)],
    });
    response.statusCode = 201;
    return undefined;
  }
  if (!query)
    return (await pool.query<{ payload: Buffer }>({ name: 'download', text: DOWNLOAD, values: [headers['bp-id'], id] }))
      .rows[0]?.payload;
  return JSON.stringify({
    messages: (await pool.query({ name: 'poll', text: POLL, values: [headers['bp-id'], query.slice(-36)] })).rows,
  });
}

createServer((request, response) => {
  answer(request, response).then(
    (body) => response.end(body),
    () => response.writeHead(500).end(),
  );
}).listen(Number(port), '127.0.0.1', () => console.log('listening'));
