import { Agent, request, type ClientRequest, type IncomingHttpHeaders } from 'node:http';

type Values = Record<string, string | number | string[] | undefined>;

export interface Call {
  method?: string;
  query?: Values;
  /** Exactly these are sent. An undefined one is left out. */
  headers?: Values;
  body?: string | Buffer;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  text: string;
  /** The parsed body, if it is JSON. */
  json: unknown;
}

const agent = new Agent({ keepAlive: true, timeout: 4000, maxFreeSockets: 2048 });

/** Opens a request, and leaves the writing of its body to the caller. */
export function begin(
  url: string,
  { method = 'GET', query = {}, headers = {} }: Call,
): { request: ClientRequest; answer: Promise<Answer> } {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((one): [string, string] => [name, String(one)]),
  );
  const target = pairs.length > 0 ? `${url}?${new URLSearchParams(pairs).toString()}` : url;
  const given = Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
  const outgoing = request(target, { method, headers: given, agent });
  const answer = new Promise<Answer>((resolve, reject) => {
    outgoing.on('error', reject).on('response', (response) => {
      const chunks: Buffer[] = [];
      response.on('error', reject).on('data', (chunk: Buffer) => chunks.push(chunk));
      response.on('end', () => resolve(answerOf(response.statusCode ?? 0, response.headers, Buffer.concat(chunks))));
    });
  });
  return { request: outgoing, answer };
}

export function send(url: string, call: Call = {}): Promise<Answer> {
  const { request: outgoing, answer } = begin(url, call);
  outgoing.end(call.body === undefined ? undefined : Buffer.from(call.body));
  return answer;
}

function answerOf(status: number, headers: IncomingHttpHeaders, bytes: Buffer): Answer {
  return {
    status,
    headers,
    bytes,
    get text() {
      return bytes.toString();
    },
    get json(): unknown {
      return bytes.length > 0 && headers['content-type']?.includes('json')
        ? (JSON.parse(bytes.toString()) as unknown)
        : undefined;
    },
  };
}
