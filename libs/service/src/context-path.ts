const OUTSIDE = /^\/(health\/|metrics(\/?$|\/?\?))/i;

/** The target as the routes know it, or nothing if no route can have it. Health and metrics have no prefix. */
export function belowContextPath(target: string, contextPath: string): string | undefined {
  if (OUTSIDE.test(target)) return target;
  const rest = target.slice(contextPath.length);
  if (!target.startsWith(contextPath) || !/^([/?]|$)/.test(rest) || OUTSIDE.test(rest)) return undefined;
  return rest.startsWith('/') ? rest : `/${rest}`;
}
