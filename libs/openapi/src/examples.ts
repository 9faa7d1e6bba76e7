import type { OpenAPIObject } from '@nestjs/swagger';

/** Values that fit together, so that a newcomer can try one route after another without typing. */
export interface Examples {
  /** By the parameter's name. */
  parameters: Record<string, string | number>;
  /** The JSON bodies, by the operation's id. */
  bodies: Record<string, object>;
}

export type DescribedOperation = NonNullable<OpenAPIObject['paths'][string]['get']>;

/** An optional parameter gets no example, since Swagger UI would send it, and a filter would then hide results. */
export function addExamples(
  { operationId = '', parameters = [], requestBody }: DescribedOperation,
  examples: Examples,
): void {
  for (const parameter of parameters) {
    if ('name' in parameter && parameter.required) parameter.example ??= examples.parameters[parameter.name];
  }
  const json = requestBody && 'content' in requestBody ? requestBody.content['application/json'] : undefined;
  if (json) json.example = examples.bodies[operationId];
}
