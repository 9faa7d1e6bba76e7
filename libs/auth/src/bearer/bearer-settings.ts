import { httpUrl, section, text } from '@waypost/settings';
import { z } from 'zod';
import { claimPointer, type ClaimPath } from './claim-pointer.js';

export interface IssuerSettings {
  issuer: string;
  jwkSetUri?: string;
  audience?: string;
  rolesClaim: ClaimPath;
}

const issuer = (
  defaultRolesClaim: string,
  meanings: Record<'issuer' | 'rolesClaim', string>,
): z.ZodType<IssuerSettings> =>
  z
    .object({
      issuer: text().trim().describe(meanings.issuer),
      jwkSetUri: httpUrl()
        .optional()
        .describe("The address of this issuer's public keys. Without it, the address is found by OpenID discovery."),
      audience: text()
        .optional()
        .describe("The audience that this issuer's tokens must have. Without it, the audience is not checked."),
      rolesClaim: claimPointer().prefault(defaultRolesClaim).describe(meanings.rolesClaim),
    })
    .refine(({ issuer, jwkSetUri }) => jwkSetUri !== undefined || httpUrl().safeParse(issuer).success, {
      path: ['issuer'],
      error: 'must be an http or https URL, unless jwk-set-uri is set',
    });

const resourceserver = section({
  systemName: text().trim().describe("The start of every role's name, as in `<system>_@b2bmessagein_#read`."),
  authorizationServer: issuer('/userroles', {
    issuer:
      "The issuer of applications' and operators' tokens. The host needs it. The exchange needs at least one of the two issuers.",
    rolesClaim: "A JSON Pointer to the token's role or list of roles, such as `/realm_access/roles`.",
  }).optional(),
  b2bGateway: issuer('/bproles', {
    issuer:
      "The issuer of partners' tokens, which must not be the authorization server. With it, the host lets partners search among their own objects.",
    rolesClaim: "A JSON Pointer to the token's object that lists the roles under each partner's id.",
  }).optional(),
})
  .refine(({ authorizationServer, b2bGateway }) => authorizationServer ?? b2bGateway, {
    path: ['authorizationServer', 'issuer'],
    error: 'is required',
  })
  .refine(({ authorizationServer, b2bGateway }) => !b2bGateway || b2bGateway.issuer !== authorizationServer?.issuer, {
    path: ['b2bGateway', 'issuer'],
    error: "must differ from the authorization server's, because the issuer decides which roles count",
  });

/** The settings under `svc.security`. */
export const bearerSettings = section({ oauth2: section({ resourceserver }) });

export type ResourceServerSettings = z.output<typeof resourceserver>;
