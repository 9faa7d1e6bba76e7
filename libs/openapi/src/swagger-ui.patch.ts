export interface PageRequest {
  headers: Record<string, string | undefined>;
  userFetch?: (url: string, request: RequestInit) => Promise<Response>;
}

/** Runs in the browser, before each of Swagger UI's requests. It is sent as text, so it can use nothing around it. */
export function requestInterceptor(request: PageRequest): PageRequest {
  // People paste the whole value of the header, and Swagger UI puts the scheme before it again.
  const token = /^Bearer (.*)/s.exec(request.headers.Authorization ?? '')?.[1];
  if (token) request.headers.Authorization = `Bearer ${token.trim().replace(/^(authorization:\s*)?bearer\s+/i, '')}`;
  // It reads XML, JSON and text as UTF-8, and would save that in place of the file's bytes.
  request.userFetch = async (url, given) => {
    const response = await fetch(url, given);
    const isFile = response.headers.get('content-disposition')?.startsWith('attachment');
    return isFile ? Object.assign(response, { text: () => response.blob() }) : response;
  };
  return request;
}

/**
 * A plugin, also sent as text. Swagger UI forgets the token when another description is chosen, by restoring an empty
 * authorization. Its own remedy, `persistAuthorization`, would leave tokens and passwords in the browser's storage.
 */
export function keepAuthorization(): object {
  return { statePlugins: { auth: { wrapActions: { restoreAuthorization: () => () => undefined } } } };
}
